import type { Push, Stage, Subject, Task } from "@deskhand/protocol";
import { and, desc, eq, inArray, lt, ne, type SQL, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { notFound } from "../../base/errors.ts";
import { queueOf } from "../../engine/capacity/capacity.ts";
import { askedHosts } from "../../services/web/network/queries.ts";
import type { Feature } from "../../work/feature.ts";
import { inProjects } from "../../work/people/allowed.ts";
import { personIn } from "../../work/people/queries.ts";
import { unsavedOf } from "../../work/sandboxes/states.ts";
import { sandboxes } from "../../work/sandboxes/tables.ts";
import { baseOfTask } from "../../work/tasks/repositories.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { hasWork } from "../../work/turns/queries.ts";
import { turns } from "../../work/turns/tables.ts";
import { isSettled, needOf, outcomeOf, retryOf, type Situation } from "./status.ts";

/** Tasks as the API shows them. */
export interface TaskViews {
  show(taskId: string): Promise<Task>;
  /** Leaves out those that are gone. */
  some(taskIds: string[]): Promise<Task[]>;
  /** Those that wait for a person. With a subject, both lists hold only what they may see. */
  needs(subject?: Subject): Promise<Task[]>;
  list(filter: {
    subject?: Subject;
    projectId?: string;
    stage?: Stage;
    live?: boolean;
    beforeSerial?: number;
    limit: number;
  }): Promise<Task[]>;
}

interface Dependencies {
  db: Db;
  maxRestarts: number;
  pushesOf(taskIds: string[]): Promise<Map<string, Push[]>>;
  /** Read at each use, since features are added after the views are made. */
  parts?: Feature[];
}

const MAX_UNDER_WAY = 5000;

const stranded = sql<boolean>`(${tasks.stage} = 'backlog' and ${tasks.nextStage} is not null and (
  cardinality(${tasks.waitsForDeleted}) > 0 or exists (
  select 1 from dependencies d join tasks awaited on awaited.id = d.waits_for
  where d.task_id = ${tasks.id} and awaited.stage = 'cancelled' and awaited.next_stage is null)))`;

/** Spares `needOf` the finished tasks, which pile up. One with no repository finishes without leaving its stage. */
const mayNeed = and(
  eq(tasks.trial, false),
  inArray(tasks.stage, ["backlog", "planning", "plan_review", "implementing", "code_review"]),
  sql`(${tasks.stage} <> 'backlog' or ${stranded})`,
  sql`(${tasks.branch} is not null or ${sandboxes.state} not in ('sleeping', 'stopped')
    or ${sandboxes.reason} is not null or ${turns.outcome} is distinct from 'completed'
    or ${askedHosts(tasks.id)} is not null)`,
);

export function createTaskViews({ db, maxRestarts, pushesOf, parts = [] }: Dependencies): TaskViews {
  // Each is looked up for one task, under its table's own name. Given plain joins, Postgres reads both tables whole.
  const itsSandbox = db.select().from(sandboxes).where(eq(sandboxes.taskId, tasks.id)).limit(1).as("sandboxes");
  const itsLastTurn = db
    .select()
    .from(turns)
    .where(and(eq(turns.taskId, tasks.id), eq(turns.abandoned, false)))
    .orderBy(desc(turns.number))
    .limit(1)
    .as("turns");

  function addedColumns(): SQL<Partial<Task>> {
    const columns = parts.flatMap((part) => Object.entries<SQL>(part.viewColumns?.(tasks.id) ?? {}));
    return sql`json_build_object(${sql.join(
      columns.map(([field, value]) => sql`${field}::text, ${value}`),
      sql`, `,
    )})`;
  }

  async function select(where: SQL | undefined, limit: number): Promise<Task[]> {
    // One statement, so that the stage, the turn and the sandbox are of the same instant.
    const rows = await db
      .select({
        task: tasks,
        sandbox: sandboxes,
        turn: turns,
        busy: hasWork(tasks.id),
        added: addedColumns(),
        question: sql<string | null>`(select e.text from entries e
          where e.task_id = ${tasks.id} and e.open and e.detail->>'kind' = 'question' order by e.seq limit 1)`,
        permission: sql<string | null>`(select e.text from entries e where e.task_id = ${tasks.id} and e.open
          and e.detail->>'kind' = 'permission' and e.detail->>'decision' is null order by e.seq limit 1)`,
        answering: sql<boolean>`exists (select 1 from entries e
          where e.task_id = ${tasks.id} and e.open and e.turn_id is null and e.detail->>'mode' = 'redirect')`,
        pause: sql<string | null>`(select b.pause from budgets b where b.task_id = ${tasks.id})`,
        asked: askedHosts(tasks.id),
        stranded,
        base: baseOfTask,
        createdBy: personIn(tasks.createdBy),
        waitsFor: sql<string[]>`array(select d.waits_for from dependencies d where d.task_id = ${tasks.id})`,
      })
      .from(tasks)
      .innerJoinLateral(itsSandbox, sql`true`)
      .leftJoinLateral(itsLastTurn, sql`true`)
      .where(where)
      .orderBy(desc(tasks.serial))
      .limit(limit);
    if (rows.length === 0) return [];
    // Read second: a turn's pushes are recorded before its end, so a task is never seen as settled too soon.
    const pushes = await pushesOf(rows.map(({ task }) => task.id));
    const queue = rows.some(({ sandbox }) => sandbox.state === "queued") ? await queueOf(db) : [];
    return rows.map((row) => present({ ...row, pushes: pushes.get(row.task.id) ?? [] }, row, queue, row.added));
  }

  function present(
    situation: Situation,
    { waitsFor, base, createdBy }: Pick<Task, "waitsFor" | "base" | "createdBy">,
    queue: string[],
    added: Partial<Task>,
  ): Task {
    const { task, sandbox, turn, pushes } = situation;
    const { id, projectId, number, title, stage, skipPlan, trial, branch, waiting, model, latestAction, checklist } =
      task;
    const { state, attempt, restarts, runtimeId, reason, lastLog, diskBytes, startup } = sandbox;
    const outcome = outcomeOf(situation);
    const view: Omit<Task, "needs"> = {
      ...{ id, projectId, number, title, stage, skipPlan, trial, branch, waiting, model, latestAction, checklist },
      comparison: task.comparisonId === null ? null : { id: task.comparisonId, label: task.approach ?? title },
      agent: task.agent,
      base,
      waitsFor,
      pushes,
      pullRequests: [],
      checks: [],
      sandbox: {
        ...{ state, attempt, restarts, maxRestarts, runtimeId, reason, lastLog, diskBytes, startup },
        restartAt: sandbox.restartAt?.toISOString() ?? null,
        unsaved: unsavedOf(sandbox),
        damage: sandbox.damage,
        queuePlace: queue.indexOf(id) + 1 || null,
      },
      working: turn?.state === "open" && sandbox.wanted === "running",
      settled: isSettled(situation),
      outcome,
      summary: outcome && (turn?.summary ?? null),
      retry: retryOf(situation),
      control: null,
      createdBy,
      createdAt: task.createdAt.toISOString(),
      updatedAt: task.updatedAt.toISOString(),
    };
    Object.assign(view, added);
    Object.assign(view, ...parts.map((part) => part.viewFields?.(id, view)));
    const ofFeatures = () => parts.map((part) => part.needs?.(view)).find((need) => need !== undefined);
    const urgent = parts.map((part) => part.urgentNeed?.(view)).find((need) => need !== undefined);
    return { ...view, needs: urgent ?? needOf(situation, ofFeatures) };
  }

  return {
    async show(taskId) {
      const [task] = await select(eq(tasks.id, taskId), 1);
      if (!task) throw notFound("task", taskId);
      return task;
    },
    some: (taskIds) => select(inArray(tasks.id, taskIds), taskIds.length),
    needs: async (subject) =>
      (await select(and(mayNeed, subject && inProjects(subject, tasks.projectId)), MAX_UNDER_WAY)).filter(
        ({ needs }) => needs,
      ),
    async list({ subject, projectId, stage, live, beforeSerial, limit }) {
      const conditions = [
        eq(tasks.trial, false),
        subject && inProjects(subject, tasks.projectId),
        projectId === undefined ? undefined : eq(tasks.projectId, projectId),
        stage === undefined ? undefined : eq(tasks.stage, stage),
        live ? and(mayNeed, ne(tasks.stage, "backlog")) : undefined,
        beforeSerial === undefined ? undefined : lt(tasks.serial, beforeSerial),
      ];
      return select(and(...conditions), limit);
    },
  };
}
