import { type Actor, cut } from "@deskhand/protocol";
import { eq, or } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { storable } from "../../base/db/text.ts";
import type { Unit } from "../../base/db/transact.ts";
import type { About, Action, Place } from "../../base/routes/audit.ts";
import { projects } from "../projects/tables.ts";
import { tasks } from "../tasks/tables.ts";
import { auditEntries } from "./tables.ts";

/** For what the server does of its own accord. */
export const DESKHAND: Actor = { kind: "deskhand", name: "Deskhand", address: null };

const MAX_TEXT = 2000;

export async function record(unit: Unit, actor: Actor, action: Action, text: string, about: About = {}): Promise<void> {
  const place = about.place ?? (await placeOf(unit.tx, about));
  await unit.tx.insert(auditEntries).values({ actor, action, text: storable(cut(text, MAX_TEXT)), ...place });
  unit.publish({ type: "changed", topic: "audit", id: null });
}

export async function placeOf(db: Db, { task, project }: About): Promise<Place> {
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
