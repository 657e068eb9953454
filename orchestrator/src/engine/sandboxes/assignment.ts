import type { Startup } from "@deskhand/protocol";
import type { Assignment } from "@deskhand/protocol/link";
import { type PairingDependencies, pairTask } from "../../services/agents/pairing.ts";
import type { Environments } from "../../services/environments/environments.ts";
import type { Git } from "../../services/git/context/git.ts";
import { withTask } from "../../work/aggregate/lock.ts";
import { creditOf } from "../../work/people/credit.ts";
import { findSettings } from "../../work/projects/queries.ts";
import type { RepositoryRow } from "../../work/projects/tables.ts";
import type { SandboxRow } from "../../work/sandboxes/tables.ts";
import { findTask, testsStartup } from "../../work/tasks/queries.ts";
import { repositoriesOfTask } from "../../work/tasks/repositories.ts";
import { addNotice } from "../../work/threads/entries.ts";
import { type GroundworkDependencies, gatherGroundwork } from "../project-sandboxes/groundwork.ts";
import { briefingOf } from "../turns/rules.ts";
import { refuseLostBranches } from "./lost-branches.ts";

export interface AssignmentDependencies extends PairingDependencies, GroundworkDependencies {
  git: Pick<Git, "refresh" | "hasLostBase" | "resolve">;
  environments: Pick<Environments, "forTask">;
  startup: { read(projectId: string, primary?: RepositoryRow): Promise<Startup> };
  /** Adds the placeholders of the project's secrets, and the tools of its integrations. */
  equip(task: { id: string; projectId: string }, assignment: Assignment): Promise<Assignment>;
  /** A reviewer gets neither. */
  equipReviewer(assignment: Assignment): Promise<Assignment>;
}

/** The fetch that was made for a task's number serves its first start too, if that follows at once. */
const FRESH_MS = 5000;

/** Gathers what a sandbox needs to know for this attempt. */
export async function prepareAssignment(
  dependencies: AssignmentDependencies,
  sandbox: SandboxRow,
): Promise<Assignment> {
  const { db, transact, git, startup } = dependencies;
  // Until then, it would restore the checkpoint that the task has left, or save over the one that it goes back to.
  if (sandbox.rewinding === "placing") throw new Error("Waiting for the rewind");
  const task = await findTask(db, sandbox.taskId);
  // A fork's branch begins where its source's did, and the mirror serves it so only after a later fetch.
  const justMade = sandbox.attempt === 1 && !task.forkOf && Date.now() - task.createdAt.getTime() < FRESH_MS;
  await git.refresh(task.projectId, { since: justMade ? task.createdAt : sandbox.since });
  const [settings, repositories] = await Promise.all([findSettings(db, task.projectId), repositoriesOfTask(db, task)]);
  const [, { script, source }, environment, agent, { rules }] = await Promise.all([
    refuseLostBranches(git, task, repositories),
    startup.read(task.projectId, repositories[0]),
    dependencies.environments.forTask(task.projectId, repositories),
    testsStartup(task) ? null : pairTask(dependencies, task.id),
    briefingOf(db, task, settings),
  ]);

  for (const { name, problem } of repositories) {
    if (problem === null) continue;
    const [text, key] = [`${name} may be out of date. ${problem}`, `fetch-${name}-${sandbox.attempt}`];
    await withTask(transact, task.id, (locked) => addNotice(locked, "warning", text, key));
  }

  const groundwork = await gatherGroundwork(dependencies, settings, repositories, environment);
  const assignment = {
    ...groundwork,
    ...(await creditOf(db, task, groundwork.author)),
    taskId: task.id,
    attempt: sandbox.attempt,
    title: task.title,
    branch: task.branch,
    planFolder: task.planFolder,
    syncPatterns: settings.syncPatterns,
    agent,
    rules,
    startup: source === "none" ? null : { script, holdSeconds: settings.startupHoldSeconds },
    rewound: sandbox.rewinding === "restoring",
  };
  return task.reviewOf ? dependencies.equipReviewer(assignment) : dependencies.equip(task, assignment);
}
