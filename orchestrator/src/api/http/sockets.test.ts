import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { API_PREFIX, sockets } from "@deskhand/protocol";
import { afterAll, expect, test } from "vitest";
import { WebSocket } from "ws";
import { UserError } from "../../base/errors.ts";
import { handleSocket } from "../../base/routes/handler.ts";
import { createSockets } from "./sockets.ts";

const PATH = `${API_PREFIX}/tasks/one/view`;
const peers = [];
const view = handleSocket(sockets.view, async (peer) => {
  peers.push(peer);
  peer.resume();
});
const front = createSockets([view], {
  guard: {
    locates: () => true,
    check({ headers }) {
      if (!headers.authorization) throw new UserError("signed_out", "Sign in.", { status: 401 });
      return { actor: { kind: "viewer", name: "link", address: null } };
    },
  },
  callerOf: (actor) => ({ actor }),
  metrics: { opened: () => () => {} },
});
const server = createServer().on("upgrade", front.upgrade).listen(0, "127.0.0.1");
await once(server, "listening");
const { port } = server.address();
afterAll(() => {
  front.close();
  server.close();
});

test("a refused socket is told why and closed, though its caller keeps its own half open", async () => {
  const closed = once(server, "connection").then(([socket]) => once(socket, "close"));
  const caller = connect({ port, host: "127.0.0.1", allowHalfOpen: true });
  caller.write(`GET ${PATH} HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n`);
  expect(String(await once(caller, "data"))).toMatch(/^HTTP\/1.1 401/);
  await closed;
  caller.destroy();
});

test("a viewer's ping is answered, but not while earlier output is unsent", async () => {
  const viewer = new WebSocket(`ws://127.0.0.1:${port}${PATH}`, { headers: { authorization: "Bearer link" } });
  await once(viewer, "open");
  viewer.ping("first");
  expect(String(await once(viewer, "pong"))).toBe("first");

  const [peer] = peers;
  viewer.pause();
  peer.send(Buffer.alloc(32 * 2 ** 20));
  const unsent = peer.bufferedAmount;
  viewer.ping("second");
  await once(peer, "ping");
  expect(peer.bufferedAmount).toBe(unsent);
  viewer.terminate();
});
