import type { WebHost } from "@deskhand/protocol";
import { desc, eq } from "drizzle-orm";
import type { Db } from "../../../base/db/db.ts";
import { judge, type Policy } from "./policy.ts";
import { destinationOfRow } from "./queries.ts";
import { type WebHostRow, webHosts } from "./tables.ts";

/** A task's hosts, the latest first. */
export async function listHosts(db: Db, taskId: string, policy: Policy): Promise<WebHost[]> {
  const rows = await db
    .select()
    .from(webHosts)
    .where(eq(webHosts.taskId, taskId))
    .orderBy(desc(webHosts.lastAt), webHosts.host);
  // A decision that was taken back before anything was asked for leaves nothing to show.
  return rows
    .filter(({ port, decision, connections, refusals }) => port !== null || decision || connections + refusals > 0)
    .map((row) => {
      const { host, connections, sentBytes, receivedBytes, refusals, lastRefusal } = row;
      const counts = { connections, sentBytes, receivedBytes, refusals, lastRefusal };
      return { host, ...standingOf(row, policy), ...counts, lastAt: row.lastAt.toISOString() };
    });
}

function standingOf(row: WebHostRow, policy: Policy): Pick<WebHost, "standing" | "rule"> {
  if (row.card !== null) return { standing: "pending", rule: null };
  if (row.decision === "deny") return { standing: "denied", rule: row.host };
  const verdict = judge(policy, destinationOfRow(row));
  const byProject = verdict.do === "pass" && verdict.by === "project" && !row.host.startsWith("*.");
  if (row.decision === "task" && !byProject) return { standing: "task", rule: row.host };
  if (verdict.do === "hold") return { standing: "ask", rule: null };
  const rule = verdict.rule ?? null;
  if (verdict.do === "pass") return { standing: verdict.by, rule };
  return { standing: verdict.why === "denied" ? "denied" : "refused", rule };
}
