import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { connect, performServerHandshake, type ServerHttp2Stream } from "node:http2";
import { type AddressInfo, createServer, connect as openSocket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ignore } from "../shared/failures.ts";
import { dial, readBody, sessionOptions } from "../shared/streams.ts";
import { openJournal } from "./journal.ts";
import { createLinkServer } from "./link.ts";
import { createOutward } from "./outward.ts";
import { acceptWorker } from "./worker.ts";

/** A keeper on real sockets, with a worker that echoes each stream. */
async function startKeeper(limits = { holdMs: 60_000, maxHeldPerService: 10 }) {
  const folder = mkdtempSync(join(tmpdir(), "keeper-"));
  const at = (name: string) => join(folder, name);
  const states: boolean[] = [];
  const outward = createOutward((up) => states.push(up), limits);
  const worker = acceptWorker(at("worker"));
  let attempt: number | null = null;
  const servers = [
    createLinkServer({
      journal: openJournal(at("journal")),
      outward,
      worker,
      screenSocket: at("screen"),
      runScript: (stream) => stream.close(),
      attempt: () => attempt,
      onAssignment: (assignment) => {
        attempt = assignment.attempt;
      },
    }).listen(at("link")),
    createServer({ allowHalfOpen: true }, (socket) => outward.hold("git", socket)).listen(at("git")),
  ];
  const passed: ServerHttp2Stream[] = [];
  const echo = performServerHandshake(await dial(at("worker")), sessionOptions).on("stream", (stream) => {
    passed.push(stream);
    stream.on("error", ignore).respond();
    stream.pipe(stream);
  });
  (await worker).on("error", ignore);
  onTestFinished(() => {
    echo.destroy();
    for (const server of servers) server.close();
    rmSync(folder, { recursive: true });
  });

  function link() {
    const session = connect("http://desk", { createConnection: () => openSocket(at("link")) }).on("error", ignore);
    onTestFinished(() => session.destroy());
    const stream = (path: string) => session.request({ ":method": "POST", ":path": path }).on("error", ignore);
    const call = async (name: string, input = {}) =>
      JSON.parse(String(await readBody(stream(`/calls/${name}`).end(JSON.stringify(input)))));
    return { session, stream, call };
  }
  return { at, link, states, passed };
}

test("hello closes the older link, and reports the attempt once there is one", async () => {
  const keeper = await startKeeper();
  const older = keeper.link();
  expect(await older.call("hello")).toMatchObject({ attempt: null });
  expect(await older.call("assign", { attempt: 4 })).toEqual({ attempt: 4 });
  expect(await keeper.link().call("hello")).toMatchObject({ attempt: 4 });
  await expect.poll(() => older.session.destroyed).toBe(true);
});

test.each(["127.0.0.1", "::1"])("a port that listens on %s alone is reached", async (host) => {
  const app = createServer({ allowHalfOpen: true }, (socket) => socket.pipe(socket)).listen(0, host);
  await once(app, "listening");
  onTestFinished(() => void app.close());
  const stream = (await startKeeper()).link().stream(`/port?port=${(app.address() as AddressInfo).port}`);
  expect(String(await readBody(stream.end("there and back")))).toBe("there and back");
});

test("no second process can connect as the worker", async () => {
  expect(existsSync((await startKeeper()).at("worker"))).toBe(false);
});

test("a stream that the keeper has never heard of reaches the worker whole, and ends with its link", async () => {
  const keeper = await startKeeper();
  const { stream, session } = keeper.link();
  const data = Buffer.alloc(9_000_000, "abcdefg");
  expect((await readBody(stream("/something-new").end(data))).equals(data)).toBe(true);
  await once(stream("/left-open"), "response");
  session.destroy();
  await expect.poll(() => keeper.passed[1]?.closed).toBe(true);
});

test("a connection made while the link is down waits for it, and keeps its half-close", async () => {
  const keeper = await startKeeper();
  const inside = (await dial(keeper.at("git"))).end("request");
  const { stream, session } = keeper.link();
  const { id, service } = JSON.parse(String(await once(stream("/outward"), "data")));
  const outside = stream(`/outward/${id}`);
  expect([service, String(await readBody(outside))]).toEqual(["git", "request"]);
  const answer = Buffer.alloc(5_000_000, "xyz");
  outside.end(answer);
  expect((await readBody(inside)).equals(answer)).toBe(true);
  session.destroy();
  await expect.poll(() => keeper.states).toEqual([true, false]);
});

test("a cut link closes the connections that it carried", async () => {
  const keeper = await startKeeper();
  const inside = (await dial(keeper.at("git"))).resume();
  const { stream, session } = keeper.link();
  const { id } = JSON.parse(String(await once(stream("/outward"), "data")));
  await once(stream(`/outward/${id}`), "response");
  session.destroy();
  await expect.poll(() => inside.destroyed).toBe(true);
});

test("connections are held only so long, and only so many", async () => {
  const brief = await startKeeper({ holdMs: 20, maxHeldPerService: 10 });
  const late = (await dial(brief.at("git"))).resume();
  await expect.poll(() => late.destroyed).toBe(true);

  const small = await startKeeper({ holdMs: 60_000, maxHeldPerService: 1 });
  const [first, second] = [(await dial(small.at("git"))).resume(), (await dial(small.at("git"))).resume()];
  await expect.poll(() => second.destroyed).toBe(true);
  expect(first.destroyed).toBe(false);
  first.destroy();
});
