export interface Listener {
  port: number;
  inode: string;
}

const LISTENING = "0A";

/** The addresses that `127.0.0.1` or `::1` reaches, as the kernel writes them on a little-endian processor. */
const REACHED = new Set([
  "00000000",
  "0100007F",
  "00000000000000000000000000000000",
  "00000000000000000000000001000000",
  "0000000000000000FFFF00000100007F",
]);

/** The sockets in `/proc/net/tcp` or `tcp6` that listen on loopback, or on every address. */
export function listenersIn(table: string): Listener[] {
  return table.split("\n").flatMap((line) => {
    const [, local = "", , state, , , , , , inode = ""] = line.trim().split(/\s+/);
    const [address = "", port = ""] = local.split(":");
    return state === LISTENING && REACHED.has(address) ? [{ port: Number.parseInt(port, 16), inode }] : [];
  });
}
