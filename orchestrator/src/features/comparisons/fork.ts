import type { Actor, AgentChoice, Task, Variant } from "@deskhand/protocol";
import { AGENT_HOME } from "@deskhand/protocol/link";
import { and, eq, isNotNull } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { storable } from "../../base/db/text.ts";
import { conflict, messageOf } from "../../base/errors.ts";
import { newId } from "../../base/ids.ts";
import type { Links } from "../../engine/links/links.ts";
import { createFromCheckpoint } from "../../engine/tasks/inherit.ts";
import type { Checkpoints } from "../../services/checkpoints/checkpoints.ts";
import { branches } from "../../services/git/core/tables.ts";
import type { StagedTask } from "../../work/aggregate/lock.ts";
import { descendFrom, placeInComparison } from "../../work/aggregate/task.ts";
import { aim } from "../../work/board/board.ts";
import { pinRepositories } from "../../work/board/pin.ts";
import { inheritRestacks } from "../../work/board/stack.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { pinnedRepositories } from "../../work/tasks/repositories.ts";
import { workOf } from "../../work/tasks/stages.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import { addMessage, addNotice, copyThread } from "../../work/threads/entries.ts";
import type { Plans } from "../plans/plans.ts";
import { handOver } from "./hand-over.ts";
import { labelOf } from "./label.ts";

export type Fork = (taskId: string, variant: Variant, by: Actor, creationKey?: string) => Promise<Task>;

export interface ForkNeeds {
  db: Db;
  links: Pick<Links, "get">;
  checkpoints: Pick<Checkpoints, "copy" | "rewrite" | "remove" | "storeOf">;
  plans: Pick<Plans, "read">;
  workflow: Pick<Workflow, "create" | "show">;
}

const SAVE_TIMEOUT_MS = 2 * 60_000;
const MAX_TRIES = 10;
const MAX_NAMED = 10;

class Misnamed extends Error {
  constructor(
    readonly from: string,
    readonly to: string,
  ) {
    super(`The checkpoint names the branch ${from}, and not ${to}`);
  }
}

export function createFork({ db, links, checkpoints, plans, workflow }: ForkNeeds): Fork {
  /** Returns what the checkpoint leaves out. */
  async function saveFirst({ id, sandbox }: Task): Promise<string[]> {
    try {
      if (sandbox.state === "running") await links.get(id)?.call("save", { final: false }, SAVE_TIMEOUT_MS);
    } catch (error) {
      throw conflict("not_saved", `The task's work could not be saved, so it was not forked: ${messageOf(error)}`);
    }
    const saved = await checkpoints.storeOf(id).latest();
    if (saved === null) {
      throw conflict("no_checkpoint", "The task has no work to fork yet. Try again once its sandbox is running.");
    }
    return saved.omitted;
  }

  return async (sourceId, variant, by, creationKey) => {
    const source = await findTask(db, sourceId);
    if (source.trial || !workOf(source.stage)) {
      throw conflict("wrong_stage", "Only a task that is under way can be forked. Start or resume it first.");
    }
    const shown = await workflow.show(sourceId);
    const omitted = await saveFirst(shown);
    // Between turns, a person's edit of the plan is on the branch and not yet in the sandbox.
    const plan = shown.working ? [] : (await plans.read(sourceId)).files;
    const { hint, ...choice } = variant;
    const input = {
      ...inherited(source.choice, choice),
      prompt: hint || "Carry on from here.",
      title: `${source.title.replace(/ \(fork of #\d+\)$/, "")} (fork of #${source.number})`,
      skipPlan: source.skipPlan,
      start: false,
      waitsFor: [],
    };

    /** The working branch that the fork's checkpoint names. */
    let named = source.branch;
    async function prepare(task: StagedTask): Promise<void> {
      const fork = await task.read();
      if (named && fork.branch && named !== fork.branch) throw new Misnamed(named, fork.branch);
      await descend(task, sourceId, fork, storable(labelOf(variant, "Fork")), omitted);
    }

    // The branch's name is known only under the project's lock, which must not wait for storage. So the first try
    // learns the name and is rolled back, and the next finds the checkpoint ready, unless another task came between.
    return createFromCheckpoint({ db, checkpoints }, sourceId, async (id) => {
      for (let tries = 0; tries < MAX_TRIES; tries++) {
        try {
          return await workflow.create(source.projectId, input, { id, by, creationKey, prepare });
        } catch (error) {
          if (!(error instanceof Misnamed)) throw error;
          const { from, to } = error;
          await checkpoints.rewrite(id, (saved, contents) => handOver(saved, { from, to, plan }, contents));
          named = to;
        }
      }
      throw conflict("busy", "Other tasks kept being added while the work was copied. Fork it again in a moment.");
    });
  };
}

/** The source's choice under the fork's own. A model belongs to its provider. */
function inherited(source: AgentChoice, own: AgentChoice): AgentChoice {
  const sameProvider = own.provider === undefined || own.provider === source.provider;
  return {
    agent: own.agent ?? source.agent,
    provider: own.provider ?? source.provider,
    model: own.model ?? (sameProvider ? source.model : undefined),
  };
}

/** Gives a new task its source's place: the comparison, the repositories, the thread, the branch's start, and the stage. */
async function descend(
  task: StagedTask,
  sourceId: string,
  fork: TaskRow,
  approach: string,
  omitted: string[],
): Promise<void> {
  const { tx } = task;
  const original = await task.board.lock(sourceId);
  const source = await original.read();
  const comparisonId = source.comparisonId ?? newId();
  await placeInComparison(original, comparisonId, source.approach ?? "Original");
  await placeInComparison(task, comparisonId, approach);
  const { checklist, checklistText, lastSeq } = source;
  const planning = workOf(source.stage) === "planning";
  const approvedCommit = planning ? null : source.approvedCommit;
  await descendFrom(task, { forkOf: sourceId, approvedCommit, checklist, checklistText, lastSeq });
  await pinRepositories(task, await pinnedRepositories(tx, sourceId));
  await inheritRestacks(task, sourceId);
  await copyThread(original, task);
  await addNotice(original, "info", `Forked as #${fork.number}.`);

  if (source.branch && fork.branch) {
    const begun = and(eq(branches.taskId, sourceId), eq(branches.name, source.branch), isNotNull(branches.start));
    for (const { repositoryId, start } of await tx.select().from(branches).where(begun)) {
      await tx.insert(branches).values({ taskId: fork.id, repositoryId, name: fork.branch, start });
    }
  }
  const text = [
    `This task is a fork of #${source.number}, in a sandbox of its own. It has the same files, and no program is running.`,
    omitted.length > 0 && `Only these are missing, since no checkpoint holds them: ${namesOf(omitted)}.`,
    fork.branch && `Your branch is now ${fork.branch}, and your plan folder is ${AGENT_HOME}/specs/${fork.planFolder}.`,
  ];
  await addMessage(task, { author: "deskhand", mode: "redirect", text: text.filter(Boolean).join(" ") });
  await aim(task, "start", { skipPlan: !planning });
}

/** A checkpoint's names are bytes, one to a character. */
function namesOf(paths: string[]): string {
  const named = paths.slice(0, MAX_NAMED).map((path) => `~/${Buffer.from(path, "latin1").toString()}`);
  return storable(named.join(", ")) + (paths.length > named.length ? ", and more" : "");
}
