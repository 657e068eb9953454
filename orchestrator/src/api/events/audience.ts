import type { Topic } from "@deskhand/protocol";
import { inArray } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import type { Db } from "../../base/db/db.ts";
import { storable } from "../../base/db/text.ts";
import { tasks } from "../../work/tasks/tables.ts";

/**
 * Who hears that a topic has changed, unless the hint says whom it concerns.
 * With `person`, `project` and `task`, it is whoever may read what the hint's id names. A hint with no id is then about
 * what the whole installation shares, such as its prices, and everyone hears it.
 */
export const AUDIENCES: Record<Topic, "everyone" | "administrators" | "person" | "project" | "task"> = {
  access: "administrators",
  audit: "administrators",
  agents: "everyone",
  forges: "everyone",
  installation: "everyone",
  people: "everyone",
  prices: "everyone",
  providers: "everyone",
  skills: "everyone",
  notifications: "person",
  webhooks: "person",
  automations: "project",
  environment: "project",
  files: "project",
  integrations: "project",
  projects: "project",
  secrets: "project",
  startup: "project",
  usage: "project",
  changes: "task",
  comments: "task",
  network: "task",
  opinions: "task",
  plan: "task",
  recording: "task",
  thread: "task",
};

/** Gives the project of each of these tasks that exists. A task never changes its project, so few need a query. */
export function createPlacer(db: Db): (taskIds: string[]) => Promise<Map<string, string>> {
  const known = new LRUCache<string, string>({ max: 10_000 });
  return async (taskIds) => {
    const unknown = taskIds.filter((id) => !known.has(id)).map(storable);
    if (unknown.length > 0) {
      const { id, projectId } = tasks;
      const rows = await db.select({ id, projectId }).from(tasks).where(inArray(id, unknown));
      for (const row of rows) known.set(row.id, row.projectId);
    }
    return new Map(
      taskIds.flatMap((id) => {
        const projectId = known.get(id);
        return projectId === undefined ? [] : [[id, projectId]];
      }),
    );
  };
}
