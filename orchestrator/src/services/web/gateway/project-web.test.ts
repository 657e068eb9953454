import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import type { Socket } from "node:net";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { newId } from "../../../base/ids.ts";
import { createWorld, serveGateway } from "../testing/world.ts";
import { createProjectWeb } from "./project-web.ts";
import { PUBLIC, type Setup, startSandbox } from "./testing/sandbox.ts";

const { db } = await createWorld();

async function startBuilder(setup: Setup, forTask = false) {
  const task = await startSandbox(db, setup);
  const web = createProjectWeb({ ...task.common, gate: task.gate, network: task.network });
  const caller = {
    sandboxId: newId(),
    projectId: task.caller.projectId,
    ...(forTask && { hostsOf: task.caller.taskId }),
  };
  const told: string[] = [];
  web.onRefusal(caller.sandboxId, (sentence) => told.push(sentence));
  const { port } = await serveGateway(web.outward, caller);
  const send = (method: string, path: string) => request({ host: "127.0.0.1", port, agent: false, method, path }).end();
  async function ask(url: string) {
    const [answer] = (await once(send("GET", url), "response")) as [IncomingMessage];
    await text(answer);
    return answer.statusCode;
  }
  return { task, told, send, ask };
}

test("a builder reaches what its project allows, is refused the rest at once, and nobody is asked", async () => {
  const { task, told, ask } = await startBuilder({
    networkMode: "ask",
    allowedHosts: ["allowed.test", "inside.test"],
    names: { "inside.test": ["10.0.0.5"] },
  });
  await task.decide("task", "for-the-task.test");
  const hosts = ["allowed.test", "other.test", "other.test", "for-the-task.test", "inside.test"];
  const statuses = [];
  for (const host of hosts) statuses.push(await ask(`http://${host}/`));
  expect(statuses).toEqual([200, 403, 403, 403, 403]);
  expect([task.dialled, await task.pending()]).toEqual([[`${PUBLIC}:80`], []]);
  expect(told).toEqual([
    expect.stringContaining("add other.test to the allowed hosts"),
    expect.stringContaining("add for-the-task.test to the allowed hosts"),
    expect.stringContaining("because it is a private address"),
  ]);
});

test("a builder's open connection is cut when its host is no longer allowed", async () => {
  const { task, send } = await startBuilder({ allowedHosts: ["allowed.test"] });
  const [answer, socket] = (await once(send("CONNECT", "allowed.test:443"), "connect")) as [IncomingMessage, Socket];
  expect(answer.statusCode).toBe(200);
  socket.on("error", () => {}).resume();
  await task.changeSettings({ allowedHosts: [] });
  await expect.poll(() => socket.destroyed).toBe(true);
});

test("a sandbox for a task's checks also reaches what a person allowed that task", async () => {
  const { task, ask } = await startBuilder({ networkMode: "ask" }, true);
  await task.decide("task", "for-the-task.test");
  expect([await ask("http://for-the-task.test/"), await ask("http://other.test/")]).toEqual([200, 403]);
  expect(await task.pending()).toEqual([]);
});
