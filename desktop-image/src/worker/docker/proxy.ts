import { createServer, type IncomingMessage, request, type Server, type ServerResponse } from "node:http";
import { connect } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { ignore, reasonOf } from "../../shared/failures.ts";
import { type Endpoint, findNeighbour } from "./neighbours.ts";

interface Address {
  host: string;
  port: number;
}

interface Dependencies {
  /** Its host is the sandbox's loopback. */
  gateway: Address;
  endpoints(from: string): Promise<Endpoint[]>;
}

const SELF = ["localhost", "127.0.0.1", "[::1]"];

/**
 * The web proxy of containers. With a proxy set, programs send it their calls to each other too, and no `NO_PROXY` can
 * name those ahead. So it answers for the containers' own names, and passes all else to the web gateway.
 */
export function createContainerProxy({ gateway, endpoints }: Dependencies): Server {
  /** Undefined is the web gateway's to answer. */
  async function nearby({ socket }: IncomingMessage, url: URL, usualPort: number): Promise<Address | undefined> {
    const { hostname: name } = url;
    const from = socket.remoteAddress ?? "";
    const port = Number(url.port) || usualPort;
    // BusyBox's wget, which many health checks use, does not read NO_PROXY.
    if (SELF.includes(name)) return { host: from, port };
    if (name === "host.docker.internal") return { host: gateway.host, port };
    const host = findNeighbour(await endpoints(from), from, name);
    if (host) return { host, port };
    // A service that is not up yet must not turn into a question for the person.
    if (!/[.:]/.test(name)) throw new Error(`No running container is named ${name} on this container's networks`);
    return undefined;
  }

  async function pass(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = new URL(incoming.url ?? "");
    const near = url.protocol === "http:" ? await nearby(incoming, url, 80) : undefined;
    if (response.destroyed) return;
    const path = near ? url.pathname + url.search : incoming.url;
    const { method, rawHeaders: headers } = incoming;
    const outgoing = request({ ...(near ?? gateway), method, path, headers, agent: false });
    response.on("close", () => outgoing.destroy());
    const answer = await new Promise<IncomingMessage>((resolve, reject) =>
      incoming.pipe(outgoing.on("response", resolve).on("error", reject)),
    );
    response.writeHead(answer.statusCode ?? 502, answer.statusMessage, answer.rawHeaders).flushHeaders();
    pipeline(answer, response, ignore);
  }

  async function tunnel(incoming: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    const near = await nearby(incoming, new URL(`http://${incoming.url}`), 80);
    if (client.destroyed) return;
    const far = connect({ ...(near ?? gateway), allowHalfOpen: true, noDelay: true });
    client.on("close", () => far.destroy());
    await new Promise((resolve, reject) => far.once("connect", resolve).on("error", reject));
    if (near) client.write("HTTP/1.1 200 Connection established\r\n\r\n");
    else far.write(`CONNECT ${incoming.url} HTTP/1.1\r\nHost: ${incoming.url}\r\n\r\n`);
    far.on("error", () => client.destroy()).write(head);
    client.pipe(far).pipe(client);
  }

  return createServer({ requestTimeout: 0, requireHostHeader: false }, (incoming, response) => {
    pass(incoming, response).catch((error) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(502, "Bad Gateway", { "content-type": "text/plain" }).end(`${reasonOf(error)}\n`);
    });
  }).on("connect", (incoming, client, head) => {
    tunnel(incoming, client.on("error", ignore), head).catch((error) =>
      client.resume().end(`HTTP/1.1 502 Bad Gateway\r\nConnection: close\r\n\r\n${reasonOf(error)}\n`),
    );
  });
}
