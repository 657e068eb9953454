import { type IncomingHttpHeaders, type IncomingMessage, type ServerResponse, request as send } from "node:http";
import type { Socket } from "node:net";
import { pipeline } from "node:stream/promises";
import { proxyHeaders } from "../../../base/egress/proxy.ts";
import { HOP_BY_HOP, passOn } from "../../../base/egress/relay.ts";

/** Without the headers that belong to one connection. The length stays even if named, since it frames the body. */
export function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  const named = (headers.connection ?? "").toLowerCase().split(/\s*,\s*/);
  const passes = (name: string) => name === "content-length" || !(HOP_BY_HOP.test(name) || named.includes(name));
  return Object.fromEntries(Object.entries(headers).filter(([name]) => passes(name)));
}

/** Sends one plain request over `socket`, which leads to `proxy` if that is given, and streams the reply back. */
export async function forward(
  { url, socket, proxy }: { url: URL; socket: Socket; proxy: URL | undefined },
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const outgoing = send({
    createConnection: () => socket,
    method: request.method,
    path: (proxy ? url.origin : "") + url.pathname + url.search,
    headers: {
      ...endToEnd(request.headers),
      ...(proxy && proxyHeaders(proxy)),
      // Another name here would reach another site on the same address.
      host: url.host,
    },
  });
  const answer = await passOn(request, outgoing);
  response.writeHead(answer.statusCode ?? 502, endToEnd(answer.headers));
  await pipeline(answer, response);
}
