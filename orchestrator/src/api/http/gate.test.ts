import { EventEmitter, once } from "node:events";
import { connect } from "node:net";
import { fastify } from "fastify";
import { expect, onTestFinished, test, vi } from "vitest";
import { createDrain } from "../../base/routes/drain.ts";
import { addGate } from "./gate.ts";
import { createSockets } from "./sockets.ts";

test("a route or a socket with no access rule stops the server from starting", () => {
  const server = fastify();
  addGate(server, {}, createDrain());
  expect(() => server.get("/forgotten", async () => "")).toThrow("GET /forgotten has no access rule");
  expect(() => createSockets([{ socket: { path: "/forgotten" } }], {})).toThrow("/forgotten has no access rule");
});

test("a body that a stranger never ends is cut off", async () => {
  const server = fastify();
  const calls = new EventEmitter();
  addGate(server, { check: () => ({ actor: calls.emit("checked") }) }, createDrain());
  server.post("/open", { config: { access: "public" } }, async () => "");
  await server.listen({ host: "127.0.0.1", port: 0 });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers() && server.close());

  const socket = connect(server.server.address().port, "127.0.0.1");
  socket.write("POST /open HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\nContent-Length: 9\r\n\r\n{");
  await once(calls, "checked");
  vi.advanceTimersByTime(30_000);
  expect(await socket.toArray()).toEqual([]);
});

test("a drain gives up at its deadline, and says how much was unfinished", async () => {
  const drain = createDrain();
  const [quick, stuck] = [new EventEmitter(), new EventEmitter()];
  for (const response of [quick, stuck]) drain.track(response);
  const deadline = new AbortController();
  const finished = drain.finish(deadline.signal);
  quick.emit("close");
  deadline.abort();
  expect(await finished).toBe(1);
});
