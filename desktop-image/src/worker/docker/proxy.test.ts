import { once } from "node:events";
import { createServer, get, type IncomingMessage, type Server } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { text } from "node:stream/consumers";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { type Endpoint, findNeighbour } from "./neighbours.ts";
import { createContainerProxy } from "./proxy.ts";

const host = "127.0.0.1";

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, host), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return (server.address() as AddressInfo).port;
}

async function start() {
  const echo = (name: string) =>
    createServer(({ url }, response) => response.end(`${name} got ${url}`)).on("connect", ({ url }, socket) =>
      socket.on("error", () => {}).end(`HTTP/1.1 403 ${name} got ${url}\r\n\r\n`),
    );
  const service = await listen(echo("service"));
  const gateway = { host, port: await listen(echo("gateway")) };
  const endpoints = async () => [{ container: "a", network: "shop", address: host, names: ["api"] }];
  const port = await listen(createContainerProxy({ gateway, endpoints }));
  return {
    service,
    fetch: async (path: string) => text((await once(get({ host, port, path }), "response"))[0] as IncomingMessage),
    send(bytes: string, { end = false } = {}) {
      const socket = connect(port, host);
      socket[end ? "end" : "write"](bytes);
      return text(socket);
    },
  };
}

test("a container reaches its neighbours and itself directly, and all else through the gateway", async () => {
  const { service, fetch, send } = await start();
  expect(await fetch(`http://API:${service}/a?b`)).toBe("service got /a?b");
  expect(await fetch(`http://localhost:${service}/`)).toBe("service got /");
  expect(await fetch("http://example.test/a")).toBe("gateway got http://example.test/a");
  expect(await fetch("http://db:5432/")).toContain("No running container is named db");
  expect(await send("CONNECT example.test:443 HTTP/1.1\r\n\r\n")).toContain("403 gateway got example.test:443");
  expect(await send(`CONNECT api:${service} HTTP/1.1\r\n\r\nGET /in HTTP/1.0\r\n\r\n`)).toMatch(
    /200.*service got \/in/s,
  );
});

test("a name holds only on the networks that the asker is on", () => {
  const at = (container: string, network: string, address: string, name: string): Endpoint => {
    return { container, network, address, names: [name] };
  };
  const endpoints = [
    at("1", "blog", "172.18.0.2", "api"),
    at("2", "front", "172.19.0.2", "web"),
    at("2", "back", "172.20.0.2", "web"),
    at("3", "back", "172.20.0.3", "api"),
  ];
  for (const name of ["api", "api.back", "172.20.0.3"]) {
    expect(findNeighbour(endpoints, "172.19.0.2", name)).toBe("172.20.0.3");
  }
  expect(findNeighbour(endpoints, "172.18.0.2", "web")).toBeUndefined();
});

test("no request line brings the proxy down", async () => {
  const { fetch, send } = await start();
  const target = fc.tuple(fc.constantFrom("GET ", "GET http://example.test/", "CONNECT example.test"), fc.string());
  const ask = async (parts: string[]) =>
    void (await send(`${parts.join("")} HTTP/1.1\r\n\r\n`, { end: true }).catch(String));
  await fc.assert(fc.asyncProperty(target, ask), { seed: 7, numRuns: 100 });
  expect(await fetch("http://example.test/")).toContain("gateway got");
});
