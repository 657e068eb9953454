import { MAX_SCREENSHOT_BYTES } from "@deskhand/protocol/link";
import type { Db } from "../../base/db/db.ts";
import { UserError } from "../../base/errors.ts";
import type { Caller } from "../../base/outward.ts";
import { describeBytes } from "../../base/sizes.ts";
import { lockBoard, lockFor } from "../../work/aggregate/lock.ts";
import { addEntry } from "../../work/threads/entries.ts";
import { joinPath } from "./paths.ts";
import { below, rowAt } from "./queries.ts";
import type { Upload } from "./receive.ts";
import { taskScope } from "./scopes.ts";
import type { StoredFiles } from "./stored.ts";
import { type FileRow, files } from "./tables.ts";
import { threadFileOf } from "./view.ts";

export const MAX_SCREENSHOTS = 200;
const FOLDER = "screenshots";

/** Stores a picture that the agent took among its task's files, and shows it in the thread. It is never decoded here. */
export async function saveScreenshot(
  db: Db,
  stored: StoredFiles,
  caller: Caller,
  name: string,
  upload: Upload,
): Promise<FileRow> {
  const scope = taskScope(caller.projectId, caller.taskId);
  const path = joinPath(FOLDER, name);
  if (!/^[^/]+\.(png|jpeg)$/.test(name))
    throw new UserError("not_a_picture", "A screenshot is a .png or a .jpeg file.");
  if (upload.size === null || upload.size > MAX_SCREENSHOT_BYTES) {
    const message = `A screenshot can hold at most ${describeBytes(MAX_SCREENSHOT_BYTES)}. Take a smaller one.`;
    throw new UserError("too_large", message, { status: 413 });
  }
  if (await rowAt(db, scope.storeId, joinPath(scope.root, path)))
    throw new UserError("exists", "There is already a screenshot of that name.", { status: 409 });

  return stored.put(scope, path, upload, async (unit, write) => {
    await lockBoard(unit, caller.projectId);
    const task = await lockFor(unit, caller);
    if ((await unit.tx.$count(files, below(scope.storeId, joinPath(scope.root, FOLDER)))) >= MAX_SCREENSHOTS) {
      const message = `A task keeps ${MAX_SCREENSHOTS} screenshots. Deleting some from its folder "${FOLDER}" makes room.`;
      throw new UserError("too_many", message, { status: 409 });
    }
    const row = await write();
    const file = threadFileOf(row);
    await addEntry(task, `output:${row.id}:${row.version}`, file.path, { kind: "output", file, screenshot: true });
    return row;
  });
}
