import { pathOf, sockets, startupApi, taskApi } from "@deskhand/protocol";
import { createWebSocketStream, WebSocket } from "ws";
import type { TestServer } from "../e2e/testing/server.ts";
import { TestTask } from "../e2e/testing/task.ts";
import type { Upstream } from "../e2e/testing/upstream.ts";
import { BRIGHT_README, firstFrame } from "./first-frame.ts";
import { measureFloor } from "./floor.ts";
import { machineAtRest } from "./machine.ts";
import { type Benchmark, compare } from "./results.ts";

/** As multiples of the floor. */
const TARGETS = {
  "start-cold": 1.5,
  "start-spare": 0.5,
  "first-action": 4,
  "first-action-spare": 1,
  wake: 1.25,
  crash: 1.5,
};
const DULL = { "README.md": "# Shop\n" };
const README = "/home/agent/repos/shop/README.md";
const ROUNDS = 5;
const RESTART_DELAY_MS = 2000;

/** Resolves with the first frame that the server streams with Zed on the repository. */
export async function streamedFrame(server: TestServer, task: string): Promise<void> {
  const address = server.url.replace("http", "ws") + pathOf(sockets.screen, { task });
  const socket = new WebSocket(address, { headers: { authorization: `Bearer ${server.token}` } });
  const stream = createWebSocketStream(socket);
  await firstFrame(stream, stream).finally(() => stream.destroy());
}

/** Gives the times to the first frame with the README, and to the agent's first command. */
async function timeStart(server: TestServer, project: { name: string; upstream: Upstream }) {
  await machineAtRest();
  const began = Date.now();
  const made = await server.json("task", "new", project.name, "$ true", "--no-plan");
  const task = new TestTask(server, made, project.upstream);
  await streamedFrame(server, task.id);
  const shown = Date.now() - began;
  return { task, shown, action: Date.parse((await task.entry(({ kind }) => kind === "tool")).createdAt) - began };
}

/**
 * Gives a function that times a start from a spare. The spare shows an older README, so the frame comes only once the
 * task's branch is checked out at the newest base.
 */
async function keepingSpares(server: TestServer): Promise<() => Promise<{ shown: number; action: number }>> {
  const project = await server.addProject({ upstream: server.upstream(DULL) });
  let spare = await server.spare(project.id);
  return async () => {
    project.upstream.commit("main", { "README.md": BRIGHT_README });
    const { task, ...times } = await timeStart(server, project);
    project.upstream.commit("main", DULL);
    // This fetches, so that the next spare has that.
    await server.api.call(startupApi.show, { project: project.id });
    const { branch, sandbox } = await task.settled();
    if (sandbox.runtimeId !== spare || (await task.sh("git branch --show-current")) !== `${branch}\n`) {
      throw new Error("The task is not on its own branch in the spare");
    }
    await server.api.call(taskApi.remove, { task: task.id });
    // The next one is waited for here, so that it does not start under another measure.
    spare = await server.spare(project.id);
    if ((await server.docker("exec", "--user", "agent", spare, "cat", README)) === BRIGHT_README.trim()) {
      throw new Error("The spare shows the README already");
    }
    return times;
  };
}

/** Each round takes the floor and then every one of our measures, so that both sides meet the same machine. */
export const start: Benchmark = {
  names: Object.keys(TARGETS),
  async run({ startServer, say }, wanted) {
    const server = await startServer({ DESKHAND_RESTART_DELAYS: String(RESTART_DELAY_MS / 1000) });
    const project = await server.addProject({ upstream: server.upstream({ "README.md": BRIGHT_README }) });
    const { engine } = await server.json("doctor");
    const wantsSpares = wanted.has("start-spare") || wanted.has("first-action-spare");
    const fromSpare = wantsSpares && (await keepingSpares(await startServer({ DESKHAND_SPARES: "1" })));
    const samples: Record<string, number[]> = {};

    // The first round only fills the machine's caches.
    for (let round = 0; round <= ROUNDS; round++) {
      say(round === 0 ? "start: warming up" : `start: round ${round} of ${ROUNDS}`);
      function note(name: string, ms: number): void {
        if (round > 0) samples[name] = [...(samples[name] ?? []), ms];
      }
      const { task, shown, action } = await timeStart(server, project);
      note("start-cold", shown);
      note("first-action", action);
      const container = (await task.settled()).sandbox.runtimeId ?? "";
      const image = await server.docker("inspect", "--format", "{{.Config.Image}}", container);

      if (wanted.has("crash")) {
        await server.docker("kill", container);
        const began = Date.now();
        await task.until(({ sandbox }) => sandbox.state === "restarting");
        await streamedFrame(server, task.id);
        note("crash", Date.now() - began - RESTART_DELAY_MS);
      }
      if (wanted.has("wake")) {
        await task.act("sleep");
        await task.settled();
        const began = Date.now();
        await server.json("task", "resume", task.id);
        await streamedFrame(server, task.id);
        note("wake", Date.now() - began);
      }
      await server.api.call(taskApi.remove, { task: task.id });
      if (fromSpare) {
        const warm = await fromSpare();
        note("start-spare", warm.shown);
        note("first-action-spare", warm.action);
      }
      await machineAtRest();
      note("floor", await measureFloor(server, engine.host, image));
    }

    return Object.entries(TARGETS).map(([name, most]) =>
      compare(name, "ms", samples[name] ?? [], samples.floor ?? [], `at most ${most}`),
    );
  },
};
