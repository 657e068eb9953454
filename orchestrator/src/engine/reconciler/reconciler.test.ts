import { eq } from "drizzle-orm";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { createClock } from "../../base/clock.ts";
import { createDb } from "../../base/db/db.ts";
import { createLog } from "../../base/log.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { observe } from "../../host/runtime/docker/observe.ts";
import { sandboxes } from "../../work/sandboxes/tables.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { pageOf } from "../../work/threads/pages.ts";
import { turns } from "../../work/turns/tables.ts";
import { createSandboxWorld } from "../sandboxes/world.ts";
import { concludeTurn } from "../tasks/conclude.ts";
import { reconciler } from "./reconciler.ts";

const database = await createTestDatabase();
const rig = createRig(createDb(database.pool));
afterAll(() => database.close());

const longAgo = () => new Date(Date.now() - 10 * 60_000);

/** The real reconciler, whose jobs the test runs, over containers that are entries in a map. */
function startReconciler({ hasPlan = async () => true, remove = async (_id: string) => {} } = {}) {
  const containers = new Map<string, "running" | "removing">();
  const inspect = async (id: string) => ({
    Id: id,
    State: { Status: containers.get(id), Running: containers.get(id) === "running" },
    Config: { Image: "image", Env: [] },
  });
  const docker = { getContainer: (id: string) => ({ inspect: () => inspect(id) }) };
  const runtime = {
    observe: async (id: string) =>
      containers.has(id)
        ? observe(docker, id, { image: "image", profile: { name: "strict", reason: null }, host: {} })
        : { kind: "absent", hasVolume: true },
    list: async () => [...containers.keys()].map((id) => ({ id, running: true })),
    remove,
    logs: async () => "",
    watch: () => () => {},
  };
  // The server has been watching for a while.
  vi.useFakeTimers({ now: longAgo(), toFake: ["Date"] });
  const clock = createClock();
  while (Date.now() < vi.getRealSystemTime() - 10_000) {
    vi.setSystemTime(Date.now() + 10_000);
    clock.watchingSince();
  }
  vi.useRealTimers();
  onTestFinished(clock.close);

  const shared = {
    ...rig,
    runtime,
    clock,
    log: createLog("silent"),
    spares: { findFor: async () => () => undefined },
  };
  const world = createSandboxWorld({
    ...shared,
    links: { status: () => ({ kind: "up", attempt: 1 }), drop() {} },
    capacity: { held: () => false, inTheWay: async () => [] },
    async perform(effect, { id }) {
      if (effect === "stop" || effect === "destroy") containers.delete(id);
    },
  });
  const { jobs } = reconciler({
    projectSandboxes: { has: () => false },
    ...{ ...shared, world, jobs: { wake() {} } },
    concludeTurn: (taskId) => concludeTurn({ ...rig, hasPlan }, taskId),
    retryTurn: async () => undefined,
    driveTurn: async () => undefined,
  });

  async function addTask(container: "running" | "removing", sandbox = {}): Promise<string> {
    const { id } = await rig.add(await rig.addProject());
    const row = { id, state: "running", phase: "ready", attempt: 1, ...sandbox };
    await rig.db.update(sandboxes).set(row).where(eq(sandboxes.taskId, id));
    containers.set(id, container);
    return id;
  }
  return { containers, addTask, run: (job: string, key = "") => jobs.find(({ name }) => name === job).run(key) };
}

test("a container that is stuck being removed stops no other task's deadline", async () => {
  const { addTask, run } = startReconciler();
  const stuck = await addTask("removing");
  const late = await addTask("running", { state: "starting", phase: "launching", since: longAgo() });
  await run("task", stuck);
  await run("task", late);
  expect((await rig.views.show(stuck)).sandbox.reason).toBe("The container is being removed");
  expect((await rig.views.show(late)).sandbox).toMatchObject({
    state: "restarting",
    reason: expect.stringContaining("took too long"),
  });
});

test("a stray whose removal hangs holds up neither the sweep nor other strays", async () => {
  const asked: string[] = [];
  const { containers, run } = startReconciler({ remove: (id) => new Promise(() => asked.push(id)) });
  containers.set("stuck", "removing");
  await run("strays");
  containers.set("later", "running");
  await run("strays");
  expect(asked).toEqual(["stuck", "later"]);
});

test("a task whose turn cannot be concluded says so, can sleep and stop, and goes on once it can", async () => {
  const hasPlan = vi.fn().mockRejectedValue(new Error("The mirror is unreadable"));
  const { addTask, run } = startReconciler({ hasPlan });
  for (const [action, state] of [
    ["sleep", "sleeping"],
    ["stop", "stopped"],
  ]) {
    const id = await addTask("running");
    await rig.playTurn(id, false);
    await rig.db.update(turns).set({ state: "ended", activeAt: longAgo() }).where(eq(turns.taskId, id));
    await rig.workflow[action](id);
    for (const _ of [1, 2]) await expect(run("task", id)).rejects.toThrow("unreadable");

    expect((await rig.views.show(id)).sandbox.state).toBe(state);
    const { entries } = await pageOf(rig.db, id, { limit: 10 });
    expect(entries.filter(({ text }) => text.includes("The mirror is unreadable"))).toHaveLength(1);
    hasPlan.mockResolvedValueOnce(true);
    await run("task", id);
    expect((await rig.views.show(id)).stage).toBe("plan_review");
  }
});
