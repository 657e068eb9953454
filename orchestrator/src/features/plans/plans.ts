import { type Actor, type Plan, type PlanComment, PlanFile, parseChecklist, type Task } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { conflict, notFound } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Transact } from "../../base/events/transact.ts";
import { createLocks } from "../../base/locks.ts";
import { type Git, SPECS_REF } from "../../services/git/context/git.ts";
import { withTask } from "../../work/aggregate/lock.ts";
import { recordChecklist } from "../../work/aggregate/task.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import { users } from "../../work/people/tables.ts";
import type { RepositoryRow } from "../../work/projects/tables.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { repositoriesOfTask } from "../../work/tasks/repositories.ts";
import { labelOf } from "../../work/tasks/stages.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import { code, commentMessage } from "./comments.ts";
import { planReviews } from "./tables.ts";

export interface Plans {
  read(taskId: string): Promise<Plan>;
  /** Whether all three files are on `helix-specs` in the mirror. */
  exists(taskId: string): Promise<boolean>;
  edit(taskId: string, change: { file: PlanFile; text: string; seen: string | null }): Promise<Plan>;
  comment(taskId: string, batch: { commit: string; comments: PlanComment[]; key?: string }, by: Actor): Promise<Task>;
  approve(taskId: string, commit: string | undefined, by: Actor): Promise<Task>;
}

export interface PlansOptions {
  db: Db;
  bus: Bus;
  transact: Transact;
  git: Git;
  workflow: Pick<Workflow, "show" | "say" | "approve">;
}

interface Place {
  repository: RepositoryRow;
  folder: string;
}

const LITERAL = { env: { GIT_LITERAL_PATHSPECS: "1" } };

export function createPlans({ db, bus, transact, git, workflow }: PlansOptions): Plans {
  const withLock = createLocks();

  async function placeOf(task: TaskRow): Promise<Place | null> {
    const [repository] = await repositoriesOfTask(db, task);
    const folder = task.planFolder;
    return repository && folder !== null ? { repository, folder } : null;
  }

  async function requirePlace(task: TaskRow): Promise<Place> {
    const place = await placeOf(task);
    if (place) return place;
    throw conflict("no_plan", "This task has no plan: it has not started, skips planning or has no repository.");
  }

  /** The plan's files, each with the id of its content. Two commits hold the same plan when this is the same. */
  async function listingAt({ repository, folder }: Place, commit: string | null): Promise<string> {
    if (commit === null) return "";
    return git.run(git.mirrorPath(repository.id), ["ls-tree", "-z", commit, "--", `${folder}/`], LITERAL);
  }

  async function requireCommit({ repository }: Place, commit: string): Promise<void> {
    if ((await git.resolve(repository, commit)) === null) throw notFound("commit", commit);
  }

  async function isSamePlan(place: Place, one: string | null, other: string | null): Promise<boolean> {
    return one === other || (await listingAt(place, one)) === (await listingAt(place, other));
  }

  async function lastChange({ repository, folder }: Place): Promise<string | null> {
    const head = await git.resolve(repository, SPECS_REF);
    if (head === null) return null;
    const args = ["rev-list", "--max-count=1", head, "--", folder];
    return (await git.run(git.mirrorPath(repository.id), args, LITERAL)).trim() || null;
  }

  async function read(taskId: string): Promise<Plan> {
    const task = await findTask(db, taskId);
    const place = await placeOf(task);
    const [review] = await db.select().from(planReviews).where(eq(planReviews.taskId, taskId));
    const approved = task.approvedCommit !== null && task.approvedBy;
    const [approver] = approved
      ? await db.select({ id: users.id, name: users.name }).from(users).where(eq(users.id, approved))
      : [];
    const reviewedCommit = review?.commit ?? null;
    const commit = place && (await lastChange(place));
    const textAt = async (at: string | null, name: PlanFile) =>
      place && at ? git.readFile(place.repository, at, `${place.folder}/${name}`) : null;

    const files = await Promise.all(
      PlanFile.options.map(async (name) => {
        const live = name === "tasks.md" && task.stage === "implementing" ? task.checklistText : null;
        const [text, reviewedText] = await Promise.all([live ?? textAt(commit, name), textAt(reviewedCommit, name)]);
        return text === null ? [] : [{ name, text, reviewedText }];
      }),
    );
    return {
      folder: task.planFolder,
      commit,
      approvedCommit: task.approvedCommit,
      approvedBy: approver ?? null,
      reviewedCommit,
      files: files.flat(),
    };
  }

  return {
    read,

    async exists(taskId) {
      const place = await placeOf(await findTask(db, taskId));
      if (!place) return false;
      const entries = (await listingAt(place, await git.resolve(place.repository, SPECS_REF))).split("\0");
      const isThere = (name: string) =>
        entries.some((entry) => entry.startsWith("100") && entry.endsWith(`\t${place.folder}/${name}`));
      return PlanFile.options.every(isThere);
    },

    edit: (taskId, { file, text, seen }) =>
      withLock(taskId, async () => {
        const task = await findTask(db, taskId);
        const place = await requirePlace(task);
        if (place.repository.removedAt) {
          const message = `${place.repository.name} was removed from the project, so this plan can only be read.`;
          throw conflict("repository_removed", message);
        }
        if (seen !== null) await requireCommit(place, seen);
        await git.commitSpecs(place.repository, {
          taskId,
          files: { [`${place.folder}/${file}`]: text },
          message: `Edit ${file} of "${task.title}"`,
          async check(head) {
            if (await isSamePlan(place, seen, head)) return;
            const theirs = head && (await git.readFile(place.repository, head, `${place.folder}/${file}`));
            const message = "The plan has changed since you opened it. Read the new version, then edit it again.";
            throw conflict("plan_changed", message, { text: theirs });
          },
        });
        if (file === "tasks.md")
          await withTask(transact, taskId, (locked) => recordChecklist(locked, parseChecklist(text), null));
        bus.publish({ type: "changed", topic: "plan", id: taskId });
        return read(taskId);
      }),

    comment: (taskId, { commit, comments, key }, by) =>
      withLock(taskId, async () => {
        await requireCommit(await requirePlace(await findTask(db, taskId)), commit);
        const placed = comments.map(({ file, quote, text }) => ({ place: code(file), quote, text }));
        await workflow.say(taskId, { ...commentMessage("the plan", placed), key }, by);
        await db
          .insert(planReviews)
          .values({ taskId, commit })
          .onConflictDoUpdate({ target: planReviews.taskId, set: { commit } });
        bus.publish({ type: "changed", topic: "plan", id: taskId });
        return workflow.show(taskId);
      }),

    approve: (taskId, seen, by) =>
      withLock(taskId, async () => {
        const task = await findTask(db, taskId);
        const isPast = ["implementing", "code_review", "done"].includes(task.stage);
        if (task.approvedCommit !== null && (isPast || task.nextStage === "implementing")) return workflow.show(taskId);
        if (task.stage !== "plan_review") {
          const message = `Only a plan in review can be approved, and this task's stage is ${labelOf(task.stage)}.`;
          throw conflict("not_in_plan_review", message);
        }
        const place = await requirePlace(task);
        const newest = await lastChange(place);
        if (newest === null)
          throw conflict("no_plan", "The plan is not on helix-specs. Ask the agent to write it again.");
        if (seen !== undefined) await requireCommit(place, seen);
        if (!(await isSamePlan(place, seen ?? newest, newest))) {
          const message = "The plan has changed since you read it. Read the new version, then approve that.";
          throw conflict("plan_changed", message, { commit: newest });
        }
        const approved = await workflow.approve(taskId, seen ?? newest, by);
        bus.publish({ type: "changed", topic: "plan", id: taskId });
        return approved;
      }),
  };
}
