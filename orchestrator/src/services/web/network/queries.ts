import { describeHosts, type Need } from "@deskhand/protocol";
import { and, type Column, eq, isNotNull, type SQL, sql } from "drizzle-orm";
import type { Db } from "../../../base/db/db.ts";
import type { Destination } from "../../../base/egress/address.ts";
import { readAllowedHost } from "./allowlist.ts";
import { type WebHostRow, webHosts } from "./tables.ts";

export type Asked = Pick<WebHostRow, "host" | "held" | "turnId">;

export const isHost = (taskId: string, host: string): SQL | undefined =>
  and(eq(webHosts.taskId, taskId), eq(webHosts.host, host));

export function pendingOf(db: Db, taskId: string): Promise<WebHostRow[]> {
  return db
    .select()
    .from(webHosts)
    .where(and(eq(webHosts.taskId, taskId), isNotNull(webHosts.card)))
    .orderBy(webHosts.card, webHosts.host);
}

/** The hosts that wait for a decision, for the task in this column of a join. Null if there are none. */
export function askedHosts(taskId: Column): SQL<Asked[] | null> {
  return sql`(select json_agg(json_build_object('host', w.host, 'held', w.held, 'turnId', w.turn_id)
    order by w.card, w.host) from web_hosts w where w.task_id = ${taskId} and w.card is not null)`;
}

export function needOfAsked(asked: Asked[]): Need {
  return { kind: "web", text: `The sandbox asks to reach ${describeHosts(asked.map(({ host }) => host))}.` };
}

export function destinationOfRow({ host, port }: Pick<WebHostRow, "host" | "port">): Destination {
  const entry = readAllowedHost(host);
  return { host: entry?.host ?? host, port: entry?.port ?? port ?? 443 };
}
