import type { Actor, NewPullRequests, PullDraft, Task } from "@deskhand/protocol";
import { and, eq, isNotNull } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import { storable } from "../../base/db/text.ts";
import { conflict } from "../../base/errors.ts";
import type { Job } from "../../base/jobs/jobs.ts";
import { createLocks } from "../../base/locks.ts";
import { orAfter } from "../../base/patience.ts";
import type { WatchTask } from "../../engine/tasks/watch.ts";
import { mayPass } from "../../services/forges/clients/errors.ts";
import { record } from "../../work/audit/record.ts";
import { findTask } from "../../work/tasks/queries.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import type { Reporter } from "../../work/threads/reporter.ts";
import { judgeApproval } from "../approvals/standing.ts";
import type { Freshener } from "../changes/fresh.ts";
import type { Plans } from "../plans/plans.ts";
import { type Context, isPull, placeOf } from "./context.ts";
import { describeWork, withIssue } from "./description.ts";
import { type Offer, withoutMarks, writeEvidence } from "./evidence.ts";
import { look } from "./look.ts";
import { createPoller } from "./poller.ts";
import { type PullKey, type PullRow, pullRequests, taskIssues } from "./tables.ts";
import { unmergedWork } from "./work.ts";

export interface Pulls {
  draft(taskId: string, by?: Actor): Promise<PullDraft>;
  /** Safe to repeat. What a forge cannot take for now is left `opening`, and tried again. */
  open(taskId: string, input: NewPullRequests, by: Actor): Promise<Task>;
  refresh(taskId: string): Promise<Task>;
  release(taskId: string): Promise<Task>;
  /** Looks again soon at those that had a problem, as after a new token. */
  retry(): Promise<void>;
  polling: Job;
  close(): Promise<void>;
}

export interface PullsDependencies extends Omit<Context, "closing" | "evidenced"> {
  plans: Pick<Plans, "read">;
  fresh: Pick<Freshener, "save">;
  reporter: Pick<Reporter, "notice">;
  watch: WatchTask;
}

const PUSH_WAIT_MS = 30_000;

export function createPulls(dependencies: PullsDependencies): Pulls {
  const { db, transact, git, forges, workflow, plans, fresh, reporter, watch, summarize } = dependencies;
  const closer = new AbortController();
  const context: Context = { ...dependencies, closing: closer.signal, evidenced: new LRUCache({ max: 10_000 }) };
  const inTurn = createLocks();
  const rowsOf = (taskId: string) => db.select().from(pullRequests).where(eq(pullRequests.taskId, taskId));
  const polling = createPoller(context, (key) => inTurn(key.taskId, () => look(context, key)));

  /** A person's own text stands in for what was asked and said, but not for what Deskhand saw. */
  async function describe({ id }: TaskRow, own?: string) {
    const task = await workflow.show(id);
    const summary = await summarize(id);
    const description = own ?? describeWork(summary, (await plans.read(id)).files);
    return { description, evidence: (offer?: Offer) => writeEvidence(task, summary, offer) };
  }

  /** The accounts, by forge, for which a person has given their own token. */
  async function ownAccounts(by?: Actor): Promise<Map<string, string>> {
    const own = by?.person ? await forges.own.list(by.person.id) : [];
    return new Map(own.flatMap(({ name, account }) => (account === null ? [] : [[name, account]])));
  }

  /** A forge can only offer a branch that it has. */
  async function waitForPushes({ id, branch }: TaskRow): Promise<void> {
    const ours = ({ pushes }: Task) => pushes.filter((push) => push.branch === branch);
    const isOver = (task: Task) => ours(task).every(({ state }) => state !== "pending");
    const [push] = ours(await watch(id, isOver, orAfter(closer.signal, PUSH_WAIT_MS)));
    if (!push) return;
    const why = push.reason ?? "Try again in a moment.";
    throw conflict("not_pushed", `${push.branch} has not reached ${push.repository} upstream. ${why}`);
  }

  async function open(taskId: string, input: NewPullRequests, by: Actor): Promise<void> {
    await workflow.assertMergeable(taskId);
    const task = await findTask(db, taskId);
    await fresh.save(taskId);
    await waitForPushes(task);
    await git.refresh(task.projectId);
    const earlier = await rowsOf(taskId);
    const work = await unmergedWork(context, task);
    const [first] = work;
    if (!first && earlier.length > 0) return;
    if (!first) {
      const remedy = "Ask the agent to commit its work, or cancel the task.";
      throw conflict("nothing_committed", `This task's branch has no commits that its base branch lacks. ${remedy}`);
    }
    const offered = work.filter(({ repository }) => forges.locate(repository));
    if (offered.length === 0) placeOf(context, first.repository);

    const title = storable(input.title ?? task.title);
    const { description, evidence } = await describe(task, input.description);
    const [issue] = await db.select().from(taskIssues).where(eq(taskIssues.taskId, taskId));
    const own = await ownAccounts(by);
    const { unmet } = await judgeApproval(context, task, offered);
    const wanted = offered.flatMap(({ repository, head, fork }) => {
      const before = earlier.find(({ repositoryId }) => repositoryId === repository.id);
      if (before?.state === "open" || (before?.state === "merged" && before.head === head)) return [];
      const whole = `${evidence({ repository: repository.name, head, unapproved: unmet !== null })}\n\n${withoutMarks(description)}`;
      const place = placeOf(context, repository);
      const text = storable(withIssue(whole, issue, place));
      const openedAs = own.has(place.forge) ? by.person?.id : null;
      const key = { taskId, repositoryId: repository.id };
      const row = { ...key, title, description: text, head, fork, openedAs, number: before?.number ?? null };
      return [{ before, name: repository.name, row }];
    });
    // All at once, so that after a crash the rest are opened too.
    await transact(async (unit) => {
      const { tx } = unit;
      for (const { row } of wanted) {
        await tx.delete(pullRequests).where(isPull(row));
        await tx.insert(pullRequests).values({ ...row, state: "opening", lookAt: new Date() });
      }
      const names = wanted.map(({ name }) => name).join(", ");
      if (names) await record(unit, "pull_request.opened", `Asked for pull requests in ${names}.`, { task: taskId });
      unit.publish({ type: "task", taskId });
    }, by);

    for (const { repository } of work.filter((each) => !offered.includes(each))) {
      const text = `${repository.name} is on no connected forge, so it gets no pull request. Merge the task here once the others are merged.`;
      await reporter.notice(taskId, "warning", text, `pull-skipped:${repository.id}`);
    }
    const refusals: Error[] = [];
    for (const { row, before } of wanted) {
      const failure = await look(context, row);
      if (failure && !mayPass(failure) && (await withdraw(row, before))) refusals.push(failure);
    }
    if (refusals[0]) throw refusals[0];
  }

  /** Takes back a wish that the forge refused. False if the pull request was made after all. */
  function withdraw(key: PullKey, before: PullRow | undefined): Promise<boolean> {
    return transact(async (unit) => {
      unit.publish({ type: "task", taskId: key.taskId });
      const stillOpening = and(isPull(key), eq(pullRequests.state, "opening"));
      if ((await unit.tx.delete(pullRequests).where(stillOpening)).rowCount === 0) return false;
      if (before && before.state !== "opening") await unit.tx.insert(pullRequests).values(before);
      await record(unit, "pull_request.refused", "The forge refused the pull request.", { task: key.taskId });
      return true;
    });
  }

  async function lookNow(taskId: string, released: boolean): Promise<void> {
    const rows = await rowsOf((await findTask(db, taskId)).id);
    if (rows.length === 0) throw conflict("no_pull_request", "This task has no pull request. Open one first.");
    const failures = [];
    for (const row of rows) failures.push(await look(context, row, { released }));
    const failure = failures.find(Boolean);
    if (failure) throw failure;
  }

  async function act(taskId: string, work: () => Promise<void>): Promise<Task> {
    await inTurn(taskId, work);
    return workflow.show(taskId);
  }

  return {
    open: (taskId, input, by) => act(taskId, () => open(taskId, input, by)),
    refresh: (taskId) => act(taskId, () => lookNow(taskId, false)),
    release: (taskId) => act(taskId, () => lookNow(taskId, true)),

    async draft(taskId, by) {
      const task = await findTask(db, taskId);
      const own = await ownAccounts(by);
      const repositories = (await unmergedWork(context, task)).map(({ repository }) => {
        const { name: forge = null, account = null } = forges.locate(repository)?.forge ?? {};
        const { name, baseBranch } = repository;
        return { name, baseBranch, forge, account: own.get(forge ?? "") ?? account };
      });
      const { description, evidence } = await describe(task);
      return { title: task.title, description, evidence: withoutMarks(evidence()), repositories };
    },

    async retry() {
      await db.update(pullRequests).set({ lookAt: new Date(), failures: 0 }).where(isNotNull(pullRequests.problem));
    },

    polling,

    async close() {
      closer.abort();
      await polling.idle();
    },
  };
}
