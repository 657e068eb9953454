import type { NewFollowUp, Task } from "@deskhand/protocol";
import { AGENT_HOME, type Manifest } from "@deskhand/protocol/link";
import type { Db } from "../../base/db/db.ts";
import { conflict } from "../../base/errors.ts";
import { createFromCheckpoint, type InheritNeeds } from "../../engine/tasks/inherit.ts";
import { type Git, upstreamRef } from "../../services/git/context/git.ts";
import type { StagedTask } from "../../work/aggregate/lock.ts";
import { descendFrom } from "../../work/aggregate/task.ts";
import { pinRepositories } from "../../work/board/pin.ts";
import type { Origin, Workflow } from "../../work/board/workflow.ts";
import { repositoriesOf } from "../../work/projects/queries.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { pinnedRepositories } from "../../work/tasks/repositories.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import { addMessage, addNotice, copyThread } from "../../work/threads/entries.ts";

export interface FollowUpNeeds extends InheritNeeds {
  git: Pick<Git, "resolve">;
  workflow: Pick<Workflow, "create">;
}

type Bases = Map<string, string>;

export async function followUp(
  needs: FollowUpNeeds,
  sourceId: string,
  asked: NewFollowUp,
  origin: Origin,
): Promise<Task> {
  const { db, git, checkpoints, workflow } = needs;
  const source = await findTask(db, sourceId);
  if (source.stage !== "done") {
    const remedy = source.stage === "cancelled" ? "Resume it" : "Send it a message";
    throw conflict("wrong_stage", `#${source.number} is not done, so it has no merged result. ${remedy} instead.`);
  }
  const bases = await basesOf(db, git, source);
  const input = { ...source.choice, ...asked, skipPlan: asked.skipPlan ?? source.skipPlan, start: true, waitsFor: [] };
  return createFromCheckpoint(needs, sourceId, async (id) => {
    await checkpoints.rewrite(id, async (saved) => withoutWork(saved));
    return workflow.create(source.projectId, input, { ...origin, id, prepare: (task) => descend(task, source, bases) });
  });
}

/** The branches that the task merged into, by repository, the primary first. One that has gone since is left out. */
async function basesOf(db: Db, git: FollowUpNeeds["git"], source: TaskRow): Promise<Bases> {
  const bases: Bases = new Map();
  for (const pinned of await pinnedRepositories(db, source.id)) {
    if (pinned.removedAt === null && (await git.resolve(pinned, upstreamRef(pinned.baseBranch)))) {
      bases.set(pinned.id, pinned.baseBranch);
    }
  }
  return bases;
}

/** The agent's memory, inputs and scratch files. The code comes from upstream, and the outputs were handed over. */
function withoutWork({ version, files }: Manifest): Manifest {
  const kept = files.filter(({ path }) => !/^(repos|specs|outputs)(\/|$)/.test(path));
  return { version, repositories: [], plan: null, files: kept, omitted: [] };
}

async function descend(task: StagedTask, source: TaskRow, bases: Bases): Promise<void> {
  const original = await task.board.lock(source.id);
  const { lastSeq } = await original.read();
  await descendFrom(task, { forkOf: source.id, lastSeq, approvedCommit: null, checklist: null, checklistText: null });
  await copyThread(original, task);
  const { number, branch, planFolder } = await task.read();
  await addNotice(original, "info", `Followed up in #${number}.`);

  const [primary] = bases.keys();
  const pins = (await repositoriesOf(task.tx, task.projectId))
    .map((repository) => ({ ...repository, baseBranch: bases.get(repository.id) ?? repository.baseBranch }))
    .sort((a, b) => Number(b.id === primary) - Number(a.id === primary));
  await pinRepositories(task, pins);
  const text = [
    `#${source.number} was merged. This is a new task that follows it up, in a new sandbox where no program is running.`,
    pins[0] && `It starts from ${pins[0].baseBranch} as that is now, so work that was not merged is not here.`,
    branch && `Your branch is now ${branch}, and your plan folder is ${AGENT_HOME}/specs/${planFolder}.`,
  ];
  await addMessage(task, { author: "deskhand", mode: "redirect", text: text.filter(Boolean).join(" ") });
}
