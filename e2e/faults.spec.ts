import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readSettings } from "../orchestrator/src/base/settings/settings.ts";
import { createThrowawayEngine } from "../orchestrator/src/host/setup/testing/throwaway-engine.ts";
import { faults } from "./testing/faults.ts";
import { expect, test } from "./testing/fixtures.ts";
import { TestServer } from "./testing/server.ts";

test.describe.configure({ mode: "parallel" });

const GATE = "until test -e ~/go; do sleep 0.2; done";
const WORK = ["$ echo once >> draft.txt", "$ echo one > one.txt && git add one.txt && git commit -m One"];

/** Each starts a task that does the work above, and returns at the moment to strike with what lets it go on. */
const moments = {
  async starting(server) {
    const task = await server.startTask(WORK.join("\n"));
    await task.until(({ sandbox }) => sandbox.runtimeId !== null);
    return { task };
  },
  async "mid-turn"(server) {
    const task = await server.startTask([WORK[0], `$ ${GATE}`, WORK[1]].join("\n"));
    await task.runningCommand(GATE);
    return { task, release: () => task.sh("touch ~/go") };
  },
  async pushing(server) {
    const project = await server.addProject();
    const { path } = project.upstream;
    const hook =
      "#!/bin/sh\ngrep -q feature/ || exit 0\ntouch held\nwhile test -e held && ! test -e go; do sleep 0.1; done\n";
    writeFileSync(join(path, "hooks", "pre-receive"), hook, { mode: 0o755 });
    const task = await server.startTask([...WORK, "$ git push"].join("\n"), { project });
    await expect.poll(() => existsSync(join(path, "held")), { timeout: 180_000, intervals: [20] }).toBe(true);
    return { task, release: () => writeFileSync(join(path, "go"), "") };
  },
  async idle(server) {
    const task = await server.startTask(WORK.join("\n"));
    await task.settled();
    return { task };
  },
};

async function survive(server, moment, fault, strike) {
  const { task, release } = await moments[moment](server);
  const before = (await task.show()).sandbox;
  // Acknowledged just before the fault.
  if (moment !== "idle") await task.say("$ echo before >> messages.txt", "queue");
  await strike(task, before.runtimeId);
  if (faults[fault]?.crash ?? true) await task.until(({ sandbox }) => sandbox.attempt > before.attempt);
  await task.say("$ echo after >> messages.txt && git add -A && git commit -m Rest", "queue");
  await task.running();
  await release?.();

  const { stage, sandbox, pushes } = await task.settled();
  expect({ stage, state: sandbox.state, pushes }).toEqual({ stage: "code_review", state: "running", pushes: [] });
  expect(task.pushed("one.txt")).toBe("one\n");
  expect(task.pushed("draft.txt")).toBe("once\n");
  expect(task.pushed("messages.txt")).toBe(moment === "idle" ? "after\n" : "before\nafter\n");
  const thread = await task.thread();
  const messages = thread.filter((entry) => entry.kind === "message" && entry.author === "person");
  expect(messages.map(({ delivery }) => delivery)).toEqual(Array(moment === "idle" ? 2 : 3).fill("delivered"));

  const restarts = thread.filter(({ text }) => /Restart \d of 3/.test(text));
  expect(restarts).toHaveLength(faults[fault]?.crash ? 1 : 0);
  if (faults[fault]?.crash === false) expect(sandbox).toMatchObject({ attempt: 1, runtimeId: before.runtimeId });
}

const cells = [...Object.keys(faults), "engine"].flatMap((fault) =>
  Object.keys(moments).map((moment) => ({ fault, moment })),
);

/** The cells that `npm test` runs, one for each place where work waits: the journal, the checkpoint and the mirror. */
const QUICK = ["container: mid-turn", "volume: idle", "orchestrator: pushing"];

test("one turn outlasts the killing of its link, of the orchestrator and of Postgres", ({ deskhand }) =>
  survive(deskhand, "mid-turn", "link", async (task, container) => {
    for (const fault of ["link", "orchestrator", "postgres"]) {
      await test.step(`the ${fault} is killed, and the sandbox is reached again`, async () => {
        await faults[fault].strike(task, container);
        await expect(() => task.sh("true")).toPass({ timeout: 180_000 });
      });
    }
  }));

for (const { fault, moment } of cells) {
  const title = `nothing is lost when the ${fault} is killed: ${moment}`;
  const details = { tag: QUICK.includes(`${fault}: ${moment}`) ? [] : ["@long"] };
  if (fault !== "engine") {
    test(title, details, ({ deskhand }) => survive(deskhand, moment, fault, faults[fault].strike));
    continue;
  }
  test(title, details, async () => {
    const engine = await createThrowawayEngine(readSettings({ DESKHAND_CACHE: process.env.DESKHAND_CACHE }).cache);
    const server = new TestServer({ DESKHAND_CACHE: engine.cache, DOCKER_HOST: engine.dockerHost });
    try {
      await survive(await server.start(), moment, fault, () => engine.kill());
    } finally {
      await server.dispose();
      await engine.remove();
    }
  });
}

test("a 60 s outage in the middle of a model's reply", { tag: "@long" }, async ({ deskhand }) => {
  const reply = "The reply goes on word by word until it reaches its very end";
  const task = await deskhand.startTask(`${WORK[0]}\n@slow 10 ${reply}\n${WORK[1]}`);
  await task.entry((entry) => entry.kind === "reply" && entry.text.includes("The reply"));
  await deskhand.stop("SIGKILL");
  // The outage is the fault itself.
  await new Promise((resolve) => setTimeout(resolve, 60_000));
  await deskhand.start();

  expect(await task.settled()).toMatchObject({ stage: "code_review", sandbox: { attempt: 1, restarts: 0 } });
  expect(task.pushed("one.txt")).toBe("one\n");
  expect(await task.sh("cat draft.txt")).toBe("once\n");
  expect((await task.thread()).some((entry) => entry.kind === "reply" && entry.text.includes("its very end"))).toBe(
    true,
  );
});
