import type { Actor, AgentChoice, NewFork, Task } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import { storable } from "../../base/db/text.ts";
import { conflict, messageOf } from "../../base/errors.ts";
import type { Links } from "../../engine/links/links.ts";
import { createFromCheckpoint } from "../../engine/tasks/inherit.ts";
import type { Checkpoints } from "../../services/checkpoints/checkpoints.ts";
import type { StagedTask } from "../../work/aggregate/lock.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { workOf } from "../../work/tasks/stages.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import type { Plans } from "../plans/plans.ts";
import { descend } from "./descend.ts";
import { findEarlier } from "./earlier.ts";
import { handOver } from "./hand-over.ts";
import { labelOf } from "./label.ts";

export type Fork = (taskId: string, asked: NewFork, by: Actor, creationKey?: string) => Promise<Task>;

export interface ForkNeeds {
  db: Db;
  links: Pick<Links, "get">;
  checkpoints: Pick<Checkpoints, "copy" | "rewrite" | "remove" | "storeOf" | "keep" | "kept" | "read">;
  plans: Pick<Plans, "read">;
  workflow: Pick<Workflow, "create" | "show">;
}

const SAVE_TIMEOUT_MS = 2 * 60_000;
const MAX_TRIES = 10;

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

  /** Where a fork of the task as it is now begins. */
  async function present(source: TaskRow) {
    if (!workOf(source.stage)) throw conflict("wrong_stage", whyNotNow(source));
    const shown = await workflow.show(source.id);
    // Its checkpoint and its thread may be from either side of the rewind.
    if (shown.rewind?.state === "working") {
      throw conflict("rewinding", "The task is being rewound. Wait for that to end.");
    }
    const omitted = await saveFirst(shown);
    // Between turns, a person's edit of the plan is on the branch and not yet in the sandbox.
    return { omitted, plan: shown.working ? [] : (await plans.read(source.id)).files };
  }

  return async (sourceId, { before, ...variant }, by, creationKey) => {
    const source = await findTask(db, sourceId);
    if (source.trial) throw conflict("wrong_stage", "A trial cannot be forked. Start a task instead.");
    const earlier = before === undefined ? undefined : await findEarlier({ db, checkpoints }, sourceId, before);
    const { omitted, plan } = earlier
      ? { omitted: (await checkpoints.read(sourceId, earlier.checkpoint))?.omitted ?? [], plan: [] }
      : await present(source);
    const { hint, ...choice } = variant;
    const input = {
      ...inherited(source.choice, choice),
      prompt: hint || earlier?.asked.prompt || "Carry on from here.",
      attachments: hint ? undefined : earlier?.asked.attachments,
      title: `${source.title.replace(/ \(fork of #\d+\)$/, "")} (fork of #${source.number})`,
      skipPlan: source.skipPlan,
      start: false,
      waitsFor: [],
    };
    const approach = storable(labelOf(variant, earlier ? `Fork from before turn ${before}` : "Fork"));

    /** The working branch that the fork's checkpoint names. */
    let named = source.branch;
    async function prepare(task: StagedTask): Promise<void> {
      const fork = await task.read();
      if (named && fork.branch && named !== fork.branch) throw new Misnamed(named, fork.branch);
      await descend(task, { sourceId, approach, omitted, earlier });
    }

    // The branch's name is known only under the project's lock, which must not wait for storage. So the first try
    // learns the name and is rolled back, and the next finds the checkpoint ready, unless another task came between.
    async function create(id: string): Promise<Task> {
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
    }
    return createFromCheckpoint({ db, checkpoints }, sourceId, create, earlier?.checkpoint);
  };
}

function whyNotNow({ stage }: TaskRow): string {
  if (stage === "backlog") return "Only a task that has started can be forked. Start it first.";
  const other = stage === "done" ? "follow it up to build on what was merged" : "resume it first";
  return `This task has ended. Fork it from before one of its turns, with --before TURN, or ${other}.`;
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
