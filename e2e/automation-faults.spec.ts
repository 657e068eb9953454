import { automationApi, taskApi, threadApi } from "@deskhand/protocol";
import pg from "pg";
import { readSettings } from "../orchestrator/src/base/settings/settings.ts";
import { ensureServer } from "../orchestrator/src/host/postgres/server.ts";
import { expect, test } from "./testing/fixtures.ts";

/** A trigger writes these tables in this order. Locking one holds the server just before that write. */
const STEPS = {
  address: ["automation_runs", "automation_files", "file_versions", "tasks", "budgets", "events", null],
  schedule: ["automation_runs", "tasks", "budgets", "events", null],
};

for (const trigger of ["address", "schedule"] as const) {
  test(`a kill at each step of a run from the ${trigger} makes one task @long`, async ({ startServer }) => {
    test.slow();
    const server = await startServer();
    const database = new pg.Client(await ensureServer({ home: server.home, cache: readSettings(server.env).cache }));
    await database.on("error", () => {}).connect();
    // The project's one place is taken, so that the runs' tasks need no sandboxes.
    const wipLimits = { planning: null, implementation: 1, review: null };
    const added = await server.addProject({ settings: { wipLimits } });
    const blocker = await server.startTask("Hold the place", { project: added });
    await blocker.act("stop");
    await blocker.settled();
    const project = added.id;

    for (const table of STEPS[trigger]) {
      await test.step(table ? `before ${table} is written` : "once the task is made", async () => {
        const body = { name: table ?? "made", prompt: "Sweep", skipPlan: true, hook: true, cron: "0 3 29 2 *" };
        const { id, url } = await server.api.call(automationApi.add, { project, body });
        const runs = () => server.api.call(automationApi.runs, { project, automation: id });
        const deliver = () => fetch(url ?? "", { method: "POST", body: "disk", headers: { "idempotency-key": "1" } });
        if (trigger === "schedule") {
          await server.stop("SIGKILL");
          await database.query("update automations set next_at = now() - interval '1 day' where id = $1", [id]);
        }
        if (table) await database.query(`begin; lock table ${table} in share mode`);
        if (trigger === "schedule") await server.start();
        const delivering = trigger === "address" && deliver().catch(() => {});

        const waiters = `select from pg_locks where relation = '${table}'::regclass and not granted`;
        const isThere = async () => (table ? (await database.query(waiters)).rowCount : (await runs())[0]?.task);
        await expect.poll(isThere, { timeout: 120_000 }).toBeTruthy();
        await server.stop("SIGKILL");
        if (table) await database.query("rollback");
        const answer = await delivering;
        await server.start();

        // A delivery that was answered must need no second try. Any may get one.
        if (trigger === "address" && !answer) await deliver();
        await expect.poll(runs, { timeout: 120_000 }).toMatchObject([{ trigger, state: "working" }]);
        if (trigger === "address") expect(await (await deliver()).json()).toMatchObject({ repeated: true });
        const tasks = await server.api.call(taskApi.list, { query: { project } });
        expect(tasks).toHaveLength(STEPS[trigger].indexOf(table) + 2);
        expect(tasks[0]?.automation).toMatchObject({ id });
        const { entries } = await server.api.call(threadApi.page, { task: tasks[0]?.id ?? "" });
        expect(entries).toMatchObject([trigger === "address" ? { attachments: [{ size: 4 }] } : { kind: "message" }]);
      });
    }
    await database.end();
  });
}
