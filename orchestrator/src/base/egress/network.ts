import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";
import { type ConnectionOptions, connect as connectTls } from "node:tls";

/** The only way to an address that someone else chose. */
export interface Network {
  resolve(host: string): Promise<string[]>;
  /** Connects to whichever of the addresses answers. It looks nothing up. */
  dial(addresses: string[], port: number, signal: AbortSignal): Promise<Socket>;
}

export const systemNetwork: Network = {
  resolve: async (host) => (await lookup(host, { all: true })).map(({ address }) => address),

  async dial(addresses, port, signal) {
    signal.throwIfAborted();
    const found = addresses.map((address) => ({ address, family: isIP(address) }));
    // Given a name, Node tries each address in turn. The name is only ever passed to this `lookup`.
    const socket = connect({
      host: "checked.invalid",
      port,
      lookup: (_name, _options, answer) => process.nextTick(answer, null, found),
      autoSelectFamily: true,
      autoSelectFamilyAttemptTimeout: 1500,
      noDelay: true,
    });
    return ready(socket, "connect", signal);
  },
};

/** Begins TLS on a connection. `trust` may add authorities, or insist on verification whatever Node's settings say. */
export async function secure(
  plain: Socket,
  host: string,
  signal: AbortSignal,
  trust?: ConnectionOptions,
): Promise<Socket> {
  const socket = connectTls({ socket: plain, host, ...(!isIP(host) && { servername: host }), ...trust });
  // Later errors reach the request that is under way, or else end the connection as a close.
  socket.on("error", () => {});
  return ready(socket, "secureConnect", signal);
}

async function ready(socket: Socket, event: string, signal: AbortSignal): Promise<Socket> {
  try {
    await once(socket, event, { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
