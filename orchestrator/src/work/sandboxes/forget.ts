import { ne } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { sandboxes } from "./tables.ts";

/** For a restored backup, whose containers belong to the original: every task resumes from its checkpoint. */
export async function forgetSandboxes(db: Db): Promise<void> {
  const gone = { id: null, runtimeId: null, phase: null, restartAt: null, crash: null, startup: null, diskBytes: null };
  await db
    .update(sandboxes)
    .set({
      ...gone,
      state: "stopped",
      wanted: "stopped",
      saved: true,
      unsaved: null,
      damage: null,
      restarts: 0,
      reason: null,
    })
    .where(ne(sandboxes.state, "none"));
}
