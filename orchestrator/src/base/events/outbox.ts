import { type Actor, WebhookEvent } from "@deskhand/protocol";
import { and, isNotNull, isNull, lt } from "drizzle-orm";
import type { Db } from "../db/db.ts";
import type { Change } from "./bus.ts";
import type { Fact } from "./facts.ts";
import { events } from "./tables.ts";

/** A row has ten parameters, and Postgres takes 65,535 in a statement. */
const ROWS_AT_ONCE = 1000;

const OUTGOING = new Set<string>([...WebhookEvent.options, "person.told"]);

/** Whether a webhook or a notification can follow from a fact of this type. */
export const goesOut = (type: Change["type"]): boolean => OUTGOING.has(type);

export async function writeFacts(tx: Db, actor: Actor, facts: Fact[]): Promise<void> {
  const rows = facts.map(({ taskId, projectId, ...fact }) => {
    const { type, ...data } = fact;
    const own =
      fact.type === "deed" ? { action: fact.action, text: fact.text, where: fact.where } : { action: type, data };
    return { actor, taskId, projectId, unsent: goesOut(type), ...own };
  });
  while (rows.length > 0) await tx.insert(events).values(rows.splice(0, ROWS_AT_ONCE));
}

/** What listeners get of a fact that is committed: the fact, and what it has made stale. */
export function changesOf(fact: Fact): Change[] {
  const { projectId } = fact;
  if (fact.type === "deed") {
    return [fact, { type: "changed", topic: "audit", id: null, to: { projectId, permission: "maintain" } }];
  }
  if (fact.type === "person.changed" || fact.type === "role.changed") {
    const { id } = fact.person;
    const to = projectId === undefined ? undefined : { personId: id, projectId };
    return [fact, { type: "changed", topic: "people", id, to }];
  }
  return fact.type === "task.deleted" || fact.type === "person.told"
    ? [fact]
    : [fact, { type: "task", taskId: fact.taskId }];
}

export async function forgetEvents(db: Db, kind: "deeds" | "others", before: Date): Promise<void> {
  await db
    .delete(events)
    .where(and((kind === "deeds" ? isNotNull : isNull)(events.text), lt(events.createdAt, before)));
}
