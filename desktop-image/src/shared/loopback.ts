import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";

/** Serves HTTP on a free port of loopback until the signal, and gives its address. */
export async function serveLoopback(listener: RequestListener, signal?: AbortSignal): Promise<string> {
  const server = createServer(listener).listen({ port: 0, host: "127.0.0.1", signal });
  await once(server, "listening", { signal });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
