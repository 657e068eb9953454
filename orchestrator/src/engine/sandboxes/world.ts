import { eq } from "drizzle-orm";
import type { Clock } from "../../base/clock.ts";
import type { Db } from "../../base/db/db.ts";
import { storable } from "../../base/db/text.ts";
import type { Transact } from "../../base/events/transact.ts";
import { newId } from "../../base/ids.ts";
import type { Settings } from "../../base/settings/settings.ts";
import type { Observation, Runtime } from "../../host/runtime/runtime.ts";
import { withTask } from "../../work/aggregate/lock.ts";
import { changeSandbox } from "../../work/aggregate/sandbox.ts";
import { settingsOf } from "../../work/projects/queries.ts";
import { projects } from "../../work/projects/tables.ts";
import { sandboxes } from "../../work/sandboxes/tables.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { addNotice } from "../../work/threads/entries.ts";
import { RESTART_KEY } from "../../work/threads/tables.ts";
import { hasWork } from "../../work/turns/queries.ts";
import { type Capacity, queueOf } from "../capacity/capacity.ts";
import type { Links } from "../links/links.ts";
import type { Spares } from "../spares/spares.ts";
import type { SandboxWorld } from "./reconcile.ts";

interface Dependencies {
  db: Db;
  transact: Transact;
  settings: Pick<Settings, "restartDelays" | "heartbeatSeconds">;
  runtime: Runtime;
  links: Links;
  capacity: Capacity;
  clock: Clock;
  spares: Pick<Spares, "findFor">;
  perform: SandboxWorld["perform"];
}

const NOTHING: Observation = { kind: "absent", hasVolume: false };

/** The reconciler's view of the real world: Postgres, the runtime and the links. */
export function createSandboxWorld(dependencies: Dependencies): SandboxWorld {
  const { db, transact, settings, runtime, links, capacity, clock, spares, perform } = dependencies;
  return {
    perform,

    async observe(taskId) {
      const [row] = await db
        .select({
          sandbox: sandboxes,
          stage: tasks.stage,
          settings: projects.settings,
          busy: hasWork(sandboxes.taskId),
        })
        .from(sandboxes)
        .innerJoin(tasks, eq(tasks.id, sandboxes.taskId))
        .innerJoin(projects, eq(projects.id, tasks.projectId))
        .where(eq(sandboxes.taskId, taskId));
      if (!row) {
        links.drop(taskId);
        return null;
      }
      const { sandbox } = row;
      const seen = sandbox.id === null ? NOTHING : await runtime.observe(sandbox.id);
      if (seen.kind === "unknown" && !seen.alone) clock.lookedAway();
      if (seen.kind !== "running" && links.status(taskId).kind !== "up") links.drop(taskId);
      const { idleMinutes, diskMb } = settingsOf(row);
      const idle = sandbox.state === "running" && !row.busy && !capacity.held(taskId);
      const facts = {
        seen,
        idle,
        link: links.status(taskId),
        noRoom: sandbox.state === "queued" ? await capacity.noRoom(taskId) : null,
        inTheWay: idle && (await capacity.inTheWay()).includes(taskId),
        done: row.stage === "done",
        now: new Date(),
        watchingSince: clock.watchingSince(),
        freshId: newId(),
        policy: {
          restartDelays: settings.restartDelays,
          silenceLimitMs: 3000 * settings.heartbeatSeconds,
          idleMs: idleMinutes * 60_000,
          diskBytes: diskMb * 2 ** 20,
        },
      };
      return { sandbox, facts };
    },

    async record(seen, { change, notice, withLog }) {
      const log = withLog && seen.id !== null ? await runtime.logs(seen.id, 40).catch(() => "") : "";
      const takeSpare = seen.id === null && change.id ? await spares.findFor(seen.taskId) : undefined;
      await withTask(transact, seen.taskId, async (task) => {
        const { sandbox, unit } = task;
        if (sandbox.version !== seen.version) return;
        if (sandbox.state === "queued" && change.state === "starting" && !(await capacity.claim(unit.tx))) return;
        const spare = takeSpare?.();
        const lastLog = storable(log.slice(-8000));
        await changeSandbox(task, { ...change, ...(spare && { id: spare }), ...(lastLog && { lastLog }) });
        if (change.state === "starting") await capacity.reclaim(unit.tx);
        const key = change.state === "restarting" ? RESTART_KEY + sandbox.version : undefined;
        if (notice) await addNotice(task, notice.level, notice.text, key);
        // Places in the queue have changed, or one has come free.
        if (change.state) for (const taskId of await queueOf(unit.tx)) unit.publish({ type: "task", taskId });
      });
    },
  };
}
