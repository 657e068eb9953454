import { checkApi, projectApi, taskApi } from "@deskhand/protocol";
import { COMMIT, handedBack, logged, logOf, otherContainers, withChecks } from "./testing/checks.ts";
import { expect, test } from "./testing/fixtures.ts";
import { rewind, undo } from "./testing/rewind.ts";

const HANGS = "echo Waiting at $(date +%s%N); until [ -e /tmp/go ]; do sleep 0.2; done";
const WAITING = /Waiting at \d+/;
const CHANGE = `$ echo 5 > total; ${COMMIT}`;

test("a check that hangs fails at its deadline, and a flood of output is bounded", { tag: "@long" }, async ({
  deskhand,
}) => {
  const checks = { hangs: "grep -q 4 total || sleep 1000", floods: "seq 400000" };
  const settings = withChecks(checks, { checkMinutes: 0.25, checkRounds: 1 });
  const project = await deskhand.addProject({ upstream: deskhand.upstream({ total: "4\n" }), settings });
  const task = await deskhand.startTask(CHANGE, { project });

  expect((await deskhand.json("task", "wait", task.id)).checks).toMatchObject([
    { state: "failed", exitCode: null, failsOnBase: false, reason: expect.stringContaining("deadline") },
    { state: "passed" },
  ]);
  expect(await handedBack(task)).toEqual([expect.stringContaining("deadline of 0.25 minutes")]);
  const log = await logOf(task, "floods");
  expect([log.length, log.slice(-18)]).toEqual([256_000, "400000\nIt passed.\n"]);
});

test("a killed sandbox is an error, and a killed server runs the checks again", { tag: "@long" }, async ({
  startServer,
}) => {
  const server = await startServer({ DESKHAND_MAX_AWAKE: "3" });
  const settings = withChecks({ first: HANGS, second: "true" });
  const project = await server.addProject({ upstream: server.upstream({ total: "4\n" }), settings });
  const task = await server.startTask(CHANGE, { project });

  await test.step("the log is live, and nobody is called meanwhile", async () => {
    await logged(task, "first", WAITING);
    expect(await task.settled()).toMatchObject({ needs: null, checks: [{ state: "running" }, { state: "queued" }] });
    expect((await server.cli(["task", "merge", task.id])).stderr).toContain("“first” is still running");
  });

  await test.step("with its sandbox killed, no check passes, and a person is called", async () => {
    await server.docker("kill", ...(await otherContainers(task)));
    const ended = await server.json("task", "wait", task.id);
    expect(ended).toMatchObject({ needs: { kind: "checks" }, checks: [{ state: "error" }, { state: "error" }] });
    expect([await handedBack(task), await otherContainers(task)]).toEqual([[], []]);
    expect((await server.cli(["task", "merge", task.id])).stderr).toContain("could not be run");
  });

  await test.step("after the server is killed they begin again, and the old sandbox goes", async () => {
    await server.api.call(checkApi.run, { task: task.id });
    const before = await logged(task, "first", WAITING);
    const [old] = await otherContainers(task);
    await server.stop("SIGKILL");
    await server.start();
    expect(await logged(task, "first", WAITING)).not.toBe(before);
    await expect.poll(() => otherContainers(task), { timeout: 60_000 }).not.toContain(old);
    await server.docker("exec", ...(await otherContainers(task)), "touch", "/tmp/go");
    expect((await server.json("task", "wait", task.id, "--strict")).checks).toMatchObject([
      { state: "passed" },
      { state: "passed" },
    ]);
  });

  await test.step("cancelling the task ends its checks", async () => {
    await server.api.call(checkApi.run, { task: task.id });
    await logged(task, "first", WAITING);
    await server.json("task", "cancel", task.id);
    await expect.poll(() => otherContainers(task), { timeout: 60_000 }).toEqual([]);
  });
});

test("with room for one sandbox, the agent and its checks take turns", { tag: "@long" }, async ({ startServer }) => {
  test.slow();
  const server = await startServer({ DESKHAND_MAX_AWAKE: "1" });
  const settings = withChecks({ test: "grep -q 4 total" });
  const project = await server.addProject({ upstream: server.upstream({ total: "4\n" }), settings });
  const script = [CHANGE, "@when checks on your commit", `$ echo 44 > total; ${COMMIT}`];
  const task = await server.startTask(script.join("\n"), { project });

  let [most, hasEnded] = [0, false];
  const waiting = server.json("task", "wait", task.id, "--strict").finally(() => {
    hasEnded = true;
  });
  async function look(): Promise<boolean> {
    const running = await server.docker("ps", "-q", "--filter", `label=deskhand.installation=${server.installationId}`);
    most = Math.max(most, running.split("\n").filter(Boolean).length);
    return hasEnded;
  }
  await expect.poll(look, { timeout: 600_000, intervals: [1000] }).toBe(true);
  expect((await waiting).checks).toMatchObject([{ state: "passed" }]);
  expect([most, (await handedBack(task)).length]).toEqual([1, 1]);
});

test("no result outlasts a rewind, its undoing or a change of the checks", { tag: "@long" }, async ({ deskhand }) => {
  test.slow();
  const settings = withChecks({ test: "grep -q 4 total" }, { checkRounds: 1 });
  const project = await deskhand.addProject({ upstream: deskhand.upstream({ total: "4\n" }), settings });
  const script = [CHANGE, "@when checks on your commit", `$ echo 44 > total; ${COMMIT}`];
  const task = await deskhand.startTask(script.join("\n"), { project });
  const wait = () => deskhand.json("task", "wait", task.id);
  const head = () => project.upstream.git("rev-parse", task.branch);
  expect((await wait()).checks).toMatchObject([{ state: "passed" }]);

  await test.step("without the mend the work fails again, and that goes to a person", async () => {
    await rewind(task, 2);
    expect(await wait()).toMatchObject({ needs: { kind: "checks" }, checks: [{ state: "failed", commit: head() }] });
    expect((await deskhand.cli(["task", "merge", task.id])).stderr).toContain("“test” failed");
    expect(await deskhand.json("task", "turns", task.id)).toHaveLength(2);
  });

  await test.step("with the rewind undone, it passes", async () => {
    await undo(task);
    expect((await wait()).checks).toMatchObject([{ state: "passed", stale: false, commit: head() }]);
  });

  await test.step("a wait that follows a new check at once does not end on the old results", async () => {
    const body = { settings: withChecks({ test: "false" }) };
    await deskhand.api.call(projectApi.update, { project: project.id, body });
    expect(await deskhand.api.call(taskApi.wait, { task: task.id, query: { seconds: 0 } })).toMatchObject({
      timedOut: true,
      task: { checks: [{ command: "false" }] },
    });
  });
});
