import { eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { notFound } from "../../base/errors.ts";
import { type SandboxRow, sandboxes } from "./tables.ts";

export async function findSandbox(db: Db, taskId: string): Promise<SandboxRow> {
  const [sandbox] = await db.select().from(sandboxes).where(eq(sandboxes.taskId, taskId));
  if (!sandbox) throw notFound("task", taskId);
  return sandbox;
}
