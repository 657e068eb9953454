import { cut } from "@deskhand/protocol";
import { eq, or } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { storable } from "../../base/db/text.ts";
import type { Action } from "../../base/events/facts.ts";
import type { Unit } from "../../base/events/transact.ts";
import { projects } from "../projects/tables.ts";
import { noteSteering, STEERING } from "../tasks/steering.ts";
import { tasks } from "../tasks/tables.ts";

/** A task's id, or a project's id or name. */
export interface About {
  task?: string;
  project?: string;
}

const MAX_TEXT = 2000;

/**
 * Puts what the transaction does in the audit log. The text is a sentence made of names that the server has accepted,
 * never of an address as it was sent: that may hold a token. A deletion is recorded first, while the names are there.
 */
export async function record(unit: Unit, action: Action, text: string, about: About = {}): Promise<void> {
  unit.announce({ type: "deed", action, text: storable(cut(text, MAX_TEXT)), ...(await placeOf(unit.tx, about)) });
  if (about.task !== undefined && STEERING.includes(action)) await noteSteering(unit, about.task);
}

async function placeOf(
  db: Db,
  { task, project }: About,
): Promise<{ taskId?: string; projectId?: string; where?: string }> {
  if (task !== undefined) {
    const [row] = await db
      .select({ projectId: projects.id, name: projects.name, number: tasks.number, title: tasks.title })
      .from(tasks)
      .innerJoin(projects, eq(projects.id, tasks.projectId))
      .where(eq(tasks.id, task));
    return { taskId: task, projectId: row?.projectId, where: row && `${row.name} #${row.number} ${row.title}` };
  }
  if (project === undefined) return {};
  const [row] = await db
    .select({ projectId: projects.id, where: projects.name })
    .from(projects)
    .where(or(eq(projects.id, project), eq(projects.name, project)));
  return row ?? { where: project };
}
