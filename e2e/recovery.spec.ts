import { projectApi, taskApi } from "@deskhand/protocol";
import { faults } from "./testing/faults.ts";
import { expect, test } from "./testing/fixtures.ts";

test.describe.configure({ mode: "parallel" });

test("three restarts at the configured delays, then failed, and Resume works from there", async ({
  startServer,
  page,
}) => {
  const server = await startServer({ DESKHAND_RESTART_DELAYS: "1,6,2" });
  const task = await server.startTask("$ echo draft > notes.txt");
  await task.settled();
  await server.signIn(page);
  await page.goto(`${server.url}/tasks/${task.id}`);

  for (const [index, delay] of [1, 6, 2].entries()) {
    const { sandbox } = await task.running();
    await faults.container.strike(task, sandbox.runtimeId);
    const notice = await task.entry(({ text }) => text.includes(`Restart ${index + 1} of 3, in ${delay} s`));
    if (index === 1) await expect(page.getByText(/restart 2 of 3, in \d s/i).first()).toBeVisible();
    const next = await task.until((now) => now.sandbox.attempt === index + 2 && now.sandbox.state === "running");
    const startedAt = await server.docker("inspect", "--format", "{{.State.StartedAt}}", next.sandbox.runtimeId);
    // The notice is written a moment after the delay begins.
    expect(Math.ceil((Date.parse(startedAt) - Date.parse(notice.createdAt)) / 1000)).toBeGreaterThanOrEqual(delay);
  }
  const last = (await task.show()).sandbox;
  await faults.agent.strike(task, last.runtimeId);
  const failed = await task.until(({ sandbox, settled }) => sandbox.state === "failed" && settled);
  expect(failed).toMatchObject({
    needs: { kind: "failure" },
    sandbox: { attempt: 4, restarts: 3, reason: "OpenCode was killed by SIGKILL." },
  });
  expect(failed.sandbox.lastLog).toMatch(/The desktop is ready.*OpenCode was killed/s);

  await page.getByRole("button", { name: "Resume" }).first().click();
  const resumed = await task.running();
  expect(resumed.sandbox).toMatchObject({ attempt: 5, restarts: 0 });
  expect(resumed.sandbox.runtimeId).not.toBe(last.runtimeId);
  expect(await task.sh("cat notes.txt")).toBe("draft\n");
});

test("a sandbox with no heartbeat, or out of memory, restarts, and a completed turn resets the count @long", async ({
  startServer,
}) => {
  const server = await startServer({ DESKHAND_HEARTBEAT_SECONDS: "4", DESKHAND_RESTART_DELAYS: "0,0,0" });
  const project = await server.addProject({ settings: { memoryMb: 1500 } });
  const task = await server.startTask("$ echo draft > notes.txt", { project });
  const { sandbox } = await task.settled();
  await server.docker("exec", sandbox.runtimeId, "pkill", "-STOP", "-u", "agent", "-f", "worker.mjs");
  await task.entry(({ text }) => text.includes("heartbeat"));
  expect((await task.until((now) => now.sandbox.attempt === 2 && now.settled)).sandbox.restarts).toBe(1);

  await task.say("$ cat notes.txt > copy.txt");
  expect((await task.settled()).sandbox.restarts).toBe(0);
  expect(await task.sh("cat copy.txt")).toBe("draft\n");

  // The kernel ends the largest first, so each of these is smaller than the agent.
  const small = "for n in $(seq 20); do (head -c 100M /dev/zero; sleep 600) | tail & done; wait";
  const hog = `test -e ~/hogged && exit; touch ~/hogged; for agent in $(pgrep -x opencode); do echo 1000 > /proc/$agent/oom_score_adj; done; ${small}`;
  await task.say(`$ ${hog}`);
  await task.entry(({ text }) => /memory.*Restart 1 of 3/is.test(text));
  await task.until((now) => now.sandbox.attempt === 3 && now.settled);
  expect(await task.sh("cat copy.txt")).toBe("draft\n");
});

test("an idle sandbox sleeps, and a message wakes it with its files; a cancelled task resumes", async ({
  deskhand,
}) => {
  const project = await deskhand.addProject({ settings: { idleMinutes: 0.05 } });
  project.upstream.commit("helix-specs", { ".helix/startup.sh": "echo started >> ~/starts\n" });
  const task = await deskhand.startTask(
    "$ mkdir -p ~/.local/bin && echo kept > ~/.local/bin/tool && echo draft > notes.txt",
    { project },
  );
  const { sandbox } = await task.until((now) => now.sandbox.state === "sleeping");
  expect(await deskhand.docker("inspect", "--format", "{{.State.Running}}", sandbox.runtimeId)).toBe("false");

  await deskhand.api.call(projectApi.update, { project: project.id, body: { settings: { idleMinutes: 30 } } });
  await task.say("$ cat ~/.local/bin/tool > woke.txt");
  const awake = await task.until((now) => now.settled && now.sandbox.startup?.state === "succeeded");
  expect(awake.sandbox).toMatchObject({ state: "running", attempt: 2, restarts: 0 });
  expect(await task.sh("cat woke.txt ~/starts")).toBe("kept\nstarted\nstarted\n");

  await task.act("cancel");
  expect(await task.settled()).toMatchObject({ stage: "cancelled", sandbox: { state: "stopped", runtimeId: null } });
  await expect(deskhand.docker("inspect", awake.sandbox.runtimeId)).rejects.toThrow(/No such/i);
  await task.act("resume");
  expect(await task.running()).toMatchObject({ stage: "code_review" });
  expect(await task.sh("cat notes.txt woke.txt")).toBe("draft\nkept\n");
});

test("tasks queue in order for room, and an idle sandbox sleeps to make it @long", async ({ startServer }) => {
  const server = await startServer({ DESKHAND_MAX_AWAKE: "1" });
  const project = await server.addProject();
  const first = await server.startTask("$ until test -e ~/go; do sleep 0.2; done", { project });
  await first.until(({ sandbox }) => sandbox.state === "starting" || sandbox.state === "running");
  const second = await server.startTask("$ true", { project });
  await second.until(({ sandbox }) => sandbox.queuePlace === 1);
  const third = await server.startTask("$ true", { project });
  expect((await third.until(({ sandbox }) => sandbox.reason !== null)).sandbox).toMatchObject({
    state: "queued",
    queuePlace: 2,
  });

  await first.sh("touch ~/go");
  await second.running();
  expect((await first.show()).sandbox.state).toBe("sleeping");
  expect((await third.show()).sandbox).toMatchObject({ state: "queued", queuePlace: 1 });
});

test("below the floor of free space nothing starts", async ({ startServer }) => {
  const server = await startServer({ DESKHAND_MIN_FREE_MB: "1000000000" });
  const task = await server.startTask("$ true");
  const { sandbox } = await task.until((now) => now.sandbox.reason !== null);
  expect(sandbox).toMatchObject({ state: "queued", attempt: 0, reason: expect.stringContaining("disk space") });
});

test("a sandbox past its disk limit is put to sleep, and says why @long", async ({ deskhand }) => {
  const project = await deskhand.addProject({ settings: { diskMb: 200 } });
  const task = await deskhand.startTask("$ head -c 250M /dev/zero > ~/big", { project });
  const { sandbox, needs } = await task.until((now) => now.sandbox.state === "sleeping" && now.settled);
  expect(sandbox.diskBytes).toBeGreaterThan(250 * 2 ** 20);
  expect(needs.text).toContain("disk limit of 200 MB");
});

test("100 tasks come and go, some killed half-made, and leave nothing behind @long", async ({
  startServer,
  deskhand,
}) => {
  test.setTimeout(900_000);
  const bystander = await deskhand.startTask("$ true");
  const server = await startServer();
  const project = await server.addProject();
  for (let n = 0; n < 100; n++) {
    const task = await server.startTask("$ true", { project });
    await task.until(({ sandbox }) => (n % 10 === 1 ? sandbox.runtimeId !== null : sandbox.attempt > 0));
    if (n % 25 === 2) await faults.orchestrator.strike(task);
    if (n % 2 === 0) await task.act("cancel");
    else await server.api.call(taskApi.remove, { task: task.id });
    if (n % 2 === 0) await task.settled();
  }

  const ours = ["--quiet", "--filter", `label=deskhand.installation=${server.installationId}`];
  const left = () =>
    Promise.all([
      server.docker("ps", "--all", ...ours),
      server.docker("volume", "ls", ...ours),
      server.docker("network", "ls", ...ours),
    ]);
  await expect.poll(left).toEqual(["", "", ""]);
  const next = await server.startTask("$ true", { project });
  await next.running();
  expect((await left()).map((ids) => ids.split("\n").filter(Boolean).length)).toEqual([1, 1, 1]);
  expect((await bystander.settled()).sandbox).toMatchObject({ state: "running", attempt: 1 });
});
