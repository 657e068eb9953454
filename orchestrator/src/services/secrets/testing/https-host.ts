import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { issue, type KeyedCertificate } from "../certificates.ts";

export interface HttpsHost {
  port: number;
  seen: IncomingMessage[];
  close(): void;
}

/** An HTTPS server on loopback, with a certificate for `name` from `authority`. */
export async function serveHttps(
  authority: KeyedCertificate,
  name: string,
  answer: (request: IncomingMessage, response: ServerResponse) => unknown,
): Promise<HttpsHost> {
  const { certificate, key } = await issue(authority, name);
  const seen: IncomingMessage[] = [];
  const server = createServer({ cert: certificate, key }, (request, response) => {
    seen.push(request);
    answer(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { port: (server.address() as AddressInfo).port, seen, close: () => server.close().closeAllConnections() };
}
