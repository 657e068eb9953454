import { eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { secretGrants, secrets } from "./tables.ts";

/** Left to itself, an agent takes a placeholder for a missing token. Empty for a task with no secret. */
export async function describeSecrets(db: Db, taskId: string): Promise<string> {
  const rows = await db
    .select({ name: secrets.name, hosts: secrets.hosts })
    .from(secretGrants)
    .innerJoin(secrets, eq(secrets.id, secretGrants.secretId))
    .where(eq(secretGrants.taskId, taskId))
    .orderBy(secrets.name);
  if (rows.length === 0) return "";
  return [
    "These variables hold placeholders that work as credentials: use one in a header, Basic auth or the query of a request to its host, and the real value is put in on the way.",
    ...rows.map(({ name, hosts }) => `- ${name}: ${hosts.join(", ")}`),
  ].join("\n");
}
