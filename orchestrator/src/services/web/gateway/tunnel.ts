import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import type { Destination } from "../../../base/egress/address.ts";
import { Refusal } from "../network/refusal.ts";
import { HANDSHAKE_RECORD } from "./client-hello.ts";
import { judgeOpening, type Opening } from "./opening.ts";
import { splice } from "./splice.ts";
import { carryHttp } from "./tunnelled-http.ts";

const OPENING_TIMEOUT_MS = 60_000;
/** A fatal TLS alert, `access_denied`: all that can be said to a client that has begun its handshake. */
const ACCESS_DENIED = Buffer.from([21, 3, 3, 0, 2, 2, 49]);

/** Accepts a CONNECT, and passes nothing either way until the sandbox has shown that it speaks HTTP or TLS. */
export async function carryTunnel(destination: Destination, client: Duplex, head: Buffer, far: Socket): Promise<void> {
  far.on("error", () => {});
  client.write("HTTP/1.1 200 Connection established\r\n\r\n");
  const { opening, bytes } = await readOpening(destination.host, client, head, far);
  if (opening === undefined) return void client.resume().end();
  if (opening === "tls") return splice(client, bytes, far);
  if (opening === "http" && (await carryHttp(destination, client, bytes, far))) return;
  const refusal = new Refusal(opening === "http" ? "not_web" : opening, destination);
  client.resume().end(bytes[0] === HANDSHAKE_RECORD ? ACCESS_DENIED : `${refusal.message}\r\n`);
  throw refusal;
}

/** The opening is undefined if either side leaves first, or both stay silent. */
function readOpening(host: string, client: Duplex, head: Buffer, far: Socket) {
  return new Promise<{ opening?: Opening; bytes: Buffer }>((resolve) => {
    let bytes = Buffer.alloc(0);
    const finish = (opening?: Opening) => {
      clearTimeout(timer);
      client.pause().off("data", read).off("end", leave).off("close", leave);
      far.pause().off("data", greeted).off("close", leave);
      resolve({ opening, bytes });
    };
    const leave = () => finish();
    // SSH, SMTP, FTP and MySQL servers speak first. A web server never does.
    const greeted = () => finish("not_web");
    const read = (chunk: Buffer) => {
      bytes = Buffer.concat([bytes, chunk]);
      const opening = judgeOpening(bytes, host);
      if (opening) finish(opening);
    };
    const timer = setTimeout(leave, OPENING_TIMEOUT_MS);
    client.on("data", read).on("end", leave).on("close", leave).resume();
    far.on("data", greeted).on("close", leave).resume();
    read(head);
  });
}
