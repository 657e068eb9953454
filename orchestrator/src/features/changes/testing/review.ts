import { text } from "node:stream/consumers";
import type { SavedRepository } from "@deskhand/protocol/link";
import { expect } from "vitest";
import {
  author,
  manifestOf,
  savedFile,
  savedRepository,
  type TestProject,
  type World,
} from "../../../services/checkpoints/testing/world.ts";
import { createChanges } from "../changes.ts";
import type { Since } from "../sides.ts";
import { workflowOf } from "./workflow.ts";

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
  const { workflow, ...progress } = workflowOf(world.db, task.id);
  const changes = createChanges({ ...world, workflow, author: async () => author });

  async function listed(since: Since = "base") {
    const [first] = (await changes.list(task.id, since)).repositories;
    if (!first) throw new Error("No repository is listed");
    return first;
  }

  return {
    ...{ project, task, workflow, changes, listed, ...progress },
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
