import { text } from "node:stream/consumers";
import type { SavedRepository } from "@deskhand/protocol/link";
import { and, eq } from "drizzle-orm";
import { expect } from "vitest";
import {
  author,
  manifestOf,
  savedFile,
  savedRepository,
  type TestProject,
  type TestTask,
  type World,
} from "../../../services/checkpoints/testing/world.ts";
import { taskRepositories } from "../../../work/tasks/tables.ts";
import { createRig } from "../../../work/tasks/testing/rig.ts";
import { changes as createFeature } from "../feature.ts";
import type { MergeGate } from "../merge-gate.ts";
import type { Since } from "../sides.ts";
import { workflowOf } from "./workflow.ts";

/** Commits a file, with its name as its text and as the subject, and pushes. */
export const add = (name: string) =>
  `echo ${name} > ${name}; git add -A; git commit -qm ${name}; git push -q origin HEAD`;

export const NO_CHECKS: MergeGate = { admit: async () => async () => {}, refresh: async () => {} };

export const COMMIT = "git add -A; git commit -qm Work; git push -q origin HEAD";

/** A new project with one task, whose agent has cloned it. */
export async function startReview(
  world: World,
  scripts: Record<string, string> = { app: "seq 9 > a" },
  prepare?: (project: TestProject) => Promise<void>,
) {
  const project = await world.addProject(scripts);
  await prepare?.(project);
  const task = await project.addTask();
  for (const name of Object.keys(scripts)) await task.work(name, "true");
  return reviewOf(world, project, task);
}

export type Review = ReturnType<typeof reviewOf>;

/** A task whose base in `app` is another's branch, as upstream has that, and whose agent has cloned it. */
export async function stackOn(world: World, below: Review): Promise<Review> {
  await below.pushed();
  const task = await below.project.addTask();
  await world.db
    .update(taskRepositories)
    .set({ baseBranch: below.task.branch })
    .where(and(eq(taskRepositories.taskId, task.id), eq(taskRepositories.primary, true)));
  await task.work("app", `git reset -q --hard origin/${below.task.branch}`);
  return reviewOf(world, below.project, task);
}

function reviewOf(world: World, project: TestProject, task: TestTask) {
  const rig = createRig(world.db, world.git);
  const { workflow, transact, ...progress } = workflowOf(world.db, task.id, rig);
  const options = { ...world, workflow, transact, checks: NO_CHECKS, author: async () => author };
  const feature = createFeature(options);
  rig.parts.push(feature);
  const changes = feature.reviews;

  async function listed(since: Since = "base") {
    const [first] = (await changes.list(task.id, since)).repositories;
    if (!first) throw new Error("No repository is listed");
    return first;
  }

  return {
    ...{ project, task, workflow, changes, options, listed, ...progress },
    finishTurn: () => progress.finishTurn(feature.afterWork),
    show: () => workflow.show(task.id),
    subjects: async () => (await listed()).commits.map(({ subject }) => subject),
    /** Waits until upstream has what the agent pushed. */
    pushed: () => expect.poll(async () => (await world.git.pushesOf([task.id])).size, { timeout: 20_000 }).toBe(0),
    /** An uncommitted one has a star. */
    paths: async (since?: Since) =>
      (await listed(since)).files.map((file) => file.path + (file.uncommitted ? "*" : "")),
    diff: async (since: Since = "base") => text(await changes.diff(task.id, since)),
    /** Stores a checkpoint of `app` at the agent's commit, with these files uncommitted. */
    async checkpoint(files: Record<string, string>, parts: Partial<SavedRepository> = {}) {
      const head = await task.work("app", "git rev-parse HEAD");
      const saved = Object.entries(files).map(([path, content]) => savedFile(path, content));
      const repository = savedRepository("app", {
        head,
        pushed: head,
        bases: [head],
        branch: task.branch,
        files: saved,
        ...parts,
      });
      const response = await task.put(manifestOf({ repositories: [repository] }), Object.values(files));
      if (!response.ok) throw new Error(await response.text());
    },
  };
}
