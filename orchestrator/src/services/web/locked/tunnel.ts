import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { TLSSocket } from "node:tls";
import pLimit from "p-limit";
import type { KeyedCertificate } from "../../secrets/certificates.ts";

interface Tunnel {
  client: Duplex;
  head: Buffer;
  far: Socket;
  /** What to show the sandbox. Without one, the tunnel carries plain HTTP. */
  identity: KeyedCertificate | undefined;
  /** Must not reject. */
  answer(request: IncomingMessage, response: ServerResponse): Promise<void>;
}

const MAX_PIPELINED = 16;

/** Accepts a `CONNECT`, and reads the requests inside it. The two ends live and die together, as in a real tunnel. */
export async function serveTunnel({ client, head, far, identity, answer }: Tunnel): Promise<void> {
  if (client.destroyed) return;
  client.write("HTTP/1.1 200 Connection established\r\n\r\n");
  client.unshift(head);
  const near = identity
    ? new TLSSocket(client, {
        isServer: true,
        cert: identity.certificate,
        key: identity.key,
        ALPNProtocols: ["http/1.1", "http/1.0"],
      })
    : client;
  near.on("error", () => client.destroy());

  const inTurn = pLimit(1);
  createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (request, response) => {
    if (inTurn.activeCount + inTurn.pendingCount >= MAX_PIPELINED) client.destroy();
    else void inTurn(answer, request, response);
  }).emit("connection", near);
  // The gateway's own server had paused it.
  near.resume();

  // The last reply may still be on its way through the mask.
  const hangUp = () => void inTurn(() => near.end());
  if (far.destroyed) hangUp();
  else far.once("close", hangUp);
  await new Promise((over) => client.once("close", over).once("finish", over));
}
