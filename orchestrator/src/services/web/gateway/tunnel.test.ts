import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { buffer, text } from "node:stream/consumers";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { createWorld } from "../testing/world.ts";
import { helloOf } from "./testing/hello.ts";
import { startSandbox } from "./testing/sandbox.ts";

const { db } = await createWorld();

/** An open project, whose every host is a server that records what it gets and sends it back. */
async function withRawServer(greeting = "") {
  const received: Buffer[] = [];
  const server = createServer((socket) => {
    socket.on("error", () => {}).write(greeting);
    socket.on("data", (chunk) => received.push(chunk)).pipe(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const farPort = (server.address() as AddressInfo).port;
  return { received, ...(await startSandbox(db, { networkMode: "open", farPort })) };
}

const reply = (socket: Socket, bytes: Buffer | string) => {
  socket.write(bytes);
  return buffer(socket);
};

test("no other protocol leaves, even on the web's own ports", async () => {
  const { tunnel, received, notices, hosts } = await withRawServer();
  const openings = [
    "SSH-2.0-OpenSSH_9.2\r\n",
    "EHLO sandbox\r\n",
    "USER anonymous\r\n",
    "\0\0\0\x08\x04\xd2\x16\x2f",
    "*1\r\n$4\r\nPING\r\n",
    "GET /key extra words\r\n",
    "OPTIONS / RTSP/9.9\r\n\r\n",
    "CONNECT mail.example:25 HTTP/1.1\r\n\r\n",
    "GET / HTTP/1.1\r\nHost: a.example\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n\r\n",
  ];
  for (const opening of openings) {
    const { socket } = await tunnel("a.example:443");
    expect(String(await reply(socket, Buffer.from(opening, "latin1"))), opening).toContain("only HTTP and HTTPS");
  }
  expect(received).toEqual([]);
  await expect.poll(hosts).toMatchObject([{ host: "a.example", refusals: openings.length, sentBytes: 0 }]);
  expect(notices).toEqual([expect.stringContaining("only HTTP and HTTPS")]);
});

test("a server that speaks first is not heard, and another protocol's port is not even dialled", async () => {
  const { tunnel, ask, dialled, decide } = await withRawServer("220 mail.example ready\r\n");
  expect(await text((await tunnel("mail.example:2525")).socket)).toMatch(/^Deskhand refused/);
  for (const port of [22, 465, 5432]) expect((await tunnel(`a.example:${port}`)).reason).toContain("only HTTP");
  expect((await ask("http://a.example:25/")).status).toBe(403);
  expect(dialled).toHaveLength(1);
  await expect(decide("task", "a.example:22")).rejects.toThrow("another protocol's");
});

test("TLS passes untouched for the host that was asked for, and not at all for another", async () => {
  const { tunnel, received, notices } = await withRawServer();
  const other = await reply((await tunnel("a.example:443")).socket, await helloOf({ servername: "b.example" }));
  expect([other[0], received]).toEqual([21, []]);
  await expect.poll(() => notices).toEqual([expect.stringContaining("named another host")]);

  const sent = Buffer.concat([await helloOf({ servername: "a.example" }), Buffer.alloc(300_000, "x")]);
  const { socket } = await tunnel("a.example:443");
  socket.write(sent.subarray(0, 20));
  socket.write(sent.subarray(20));
  const back: Buffer[] = [];
  socket.on("data", (chunk) => back.push(chunk));
  await expect.poll(() => Buffer.concat(back).equals(sent)).toBe(true);
});

test("plain HTTP in a tunnel goes to the host that was asked for, and nothing follows it", async () => {
  const { tunnel, site } = await startSandbox(db, { networkMode: "open" });
  const post = "POST /a HTTP/1.1\r\nHost: b.example\r\nContent-Length: 2\r\n\r\nhi";
  expect(String(await reply((await tunnel("a.example:80")).socket, post))).toMatch(/Connection: close.*POST \/a hi/s);
  await reply((await tunnel("a.example:80")).socket, `${post}GET /b HTTP/1.1\r\nHost: b.example\r\n\r\n`);
  expect(site.seen.map(({ url, headers }) => headers.host + url)).toEqual(["a.example/a", "a.example/a"]);
});

test("a WebSocket works once the server agrees to it", async () => {
  const { tunnel, site } = await startSandbox(db, { networkMode: "open" });
  new WebSocketServer({ server: site.server, path: "/echo" }).on("connection", (peer) =>
    peer.on("message", (data) => peer.send(`echo ${data}`)),
  );
  async function open(path: string) {
    const { socket } = await tunnel("a.example:80");
    return new WebSocket(`ws://a.example${path}`, { createConnection: () => socket });
  }
  const peer = await open("/echo");
  await once(peer, "open");
  peer.send("hello");
  expect(String(await once(peer, "message").then(([data]) => data))).toBe("echo hello");
  await expect(once(await open("/other"), "open")).rejects.toThrow("400");
});

test("whatever follows the start of a request in a tunnel, only the tunnel's host is asked", async () => {
  const { tunnel, site } = await startSandbox(db, { networkMode: "open" });
  const header = fc.constantFrom(
    "Host: b.example",
    "Expect: 100-continue",
    "Expect: more",
    "Content-Length: 5",
    "Transfer-Encoding: chunked",
    "Connection: Upgrade\r\nUpgrade: websocket",
    "X: \0",
  );
  const request = (line: fc.Arbitrary<string>) =>
    fc
      .tuple(line, fc.array(header, { maxLength: 3 }))
      .map(([first, rest]) => `${[`${first} HTTP/1.1`, ...rest].join("\r\n")}\r\n\r\n`);
  const first = request(fc.constantFrom("GET /", "POST //b.example/", "GET /@b.example"));
  const next = fc.oneof(
    request(fc.constantFrom("OPTIONS *", "GET http://b.example/", "CONNECT b.example:25")),
    fc.string(),
  );
  const property = fc.asyncProperty(first, fc.array(next, { maxLength: 2 }), async (start, rest) => {
    const { socket } = await tunnel("a.example:80");
    await new Promise((closed) =>
      socket
        .end(start + rest.join(""))
        .resume()
        .once("close", closed),
    );
  });
  const answeredByNode: [string, string[]] = [
    "GET / HTTP/1.1\r\nHost: a\r\nExpect: more\r\n\r\n",
    ["OPTIONS * HTTP/1.1\r\nHost: a\r\n\r\n"],
  ];
  await fc.assert(property, { seed: 1, numRuns: 80, examples: [answeredByNode] });
  expect(new Set(site.seen.map(({ headers }) => headers.host))).toEqual(new Set(["a.example"]));
});
