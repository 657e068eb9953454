import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { readAll } from "@deskhand/protocol/link";
import pTimeout from "p-timeout";
import { writeWhole } from "../../base/durable.ts";
import type { Link } from "../../work/sandboxes/link.ts";

const MAX_BYTES = 32 * 1024 * 1024;
const TIMEOUT_MS = 20_000;

/** Each task's last frame, shown while its sandbox is not running. */
export interface Frames {
  /** Never throws: a sandbox goes to sleep with or without a picture. */
  keep(taskId: string, link: Link): Promise<void>;
  last(taskId: string): Promise<Buffer | null>;
  remove(taskId: string): Promise<void>;
}

export async function takeScreenshot(link: Link): Promise<Buffer> {
  const stream = link.stream("screenshot").end();
  const patience = { milliseconds: TIMEOUT_MS, message: "The screenshot took too long" };
  const png = await pTimeout(readAll(stream, MAX_BYTES), patience).finally(() => stream.destroy());
  if (png.toString("latin1", 1, 4) !== "PNG") throw new Error("The sandbox sent no picture");
  return png;
}

export function createFrames(home: string): Frames {
  const folder = join(home, "frames");
  const pathOf = (taskId: string) => join(folder, `${taskId}.png`);

  return {
    keep: (taskId, link) =>
      takeScreenshot(link)
        .then((png) => writeWhole(pathOf(taskId), png))
        .catch(() => {}),
    last: (taskId) => readFile(pathOf(taskId)).catch(() => null),
    remove: (taskId) => rm(pathOf(taskId), { force: true }),
  };
}
