import { createServer, type IncomingMessage, request as send } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import { authorityOf, type Destination } from "../../../base/egress/address.ts";
import { endToEnd, forward } from "./forward.ts";
import { splice } from "./splice.ts";

/**
 * Carries one plain request that came inside a tunnel, as Node's `fetch` and WebSockets send them. It is parsed and
 * written afresh, so neither another host's name nor another protocol can follow its first line.
 * False if it was not HTTP after all.
 */
export function carryHttp(destination: Destination, client: Duplex, head: Buffer, far: Socket): Promise<boolean> {
  return new Promise((resolve) => {
    let begun = false;
    const carry = ({ url }: IncomingMessage, work: (url: URL) => Promise<void>) => {
      if (begun) return;
      // Only the first line was checked, and Node may have answered that request by itself.
      if (!url?.startsWith("/")) return resolve(false);
      begun = true;
      far.resume();
      void work(new URL(`http://${authorityOf(destination)}${url}`))
        .catch(() => client.destroy())
        .then(() => resolve(true));
    };
    const server = createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (request, response) => {
      response.shouldKeepAlive = false;
      carry(request, (url) => forward({ url, socket: far, proxy: undefined }, request, response));
    });
    server.on("upgrade", (request, _client, rest) => {
      if (request.method !== "GET" || request.headers.upgrade?.toLowerCase() !== "websocket") resolve(false);
      else carry(request, (url) => upgrade(url, request, client, rest, far));
    });
    server.on("clientError", () => (begun ? client.destroy() : resolve(false)));
    // Without a `Host`, Node answers 400 by itself and closes.
    client.once("close", () => resolve(true));
    far.once("close", () => {
      if (!begun && !client.writableEnded) client.destroy();
    });
    client.unshift(head);
    server.emit("connection", client);
    client.resume();
  });
}

/** Bytes pass freely only once the server has agreed to a WebSocket. */
async function upgrade(url: URL, request: IncomingMessage, client: Duplex, rest: Buffer, far: Socket): Promise<void> {
  const outgoing = send({
    createConnection: () => far,
    path: url.pathname + url.search,
    headers: { ...endToEnd(request.headers), host: url.host, connection: "Upgrade", upgrade: "websocket" },
  }).end();
  const [answer, early] = await new Promise<[IncomingMessage, Buffer?]>((resolve, reject) => {
    outgoing.once("response", (declined) => resolve([declined])).on("error", reject);
    outgoing.once("upgrade", (agreed, _far, bytes) => resolve([agreed, bytes]));
    outgoing.once("close", () => reject(new Error("it closed the connection")));
  });
  const headers = early ? answer.headers : { ...endToEnd(answer.headers), connection: "close" };
  const lines = Object.entries(headers).flatMap(([name, value]) => [value].flat().map((one) => `${name}: ${one}\r\n`));
  client.write(`HTTP/1.1 ${answer.statusCode} ${answer.statusMessage}\r\n${lines.join("")}\r\n`, "latin1");
  if (!early) return pipeline(answer, client.resume());
  client.write(early);
  await splice(client, rest, far);
}
