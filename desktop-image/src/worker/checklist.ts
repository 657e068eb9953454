import { watchFile } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { decodeText, parseChecklist } from "@deskhand/protocol";
import pLimit from "p-limit";
import { ignore } from "../shared/failures.ts";
import { bounded } from "../shared/plain-text.ts";
import type { Emit } from "./link/keeper.ts";

const MAX_BYTES = 1024 * 1024;
const EVERY_MS = 500;

/** Reports a plan's `tasks.md` as it changes. The returned function looks at once. */
export function watchChecklist(path: string, emit: Emit): () => Promise<void> {
  const inOrder = pLimit(1);
  let reported: string | undefined;

  async function report(): Promise<void> {
    const file = await stat(path);
    if (!file.isFile() || file.size > MAX_BYTES) return;
    const text = decodeText(await readFile(path));
    if (text === reported) return;
    reported = text;
    emit({ type: "checklist", checklist: parseChecklist(text), text: bounded(text, 200_000) });
  }

  // There is no such file until the plan is written.
  const look = (): Promise<void> => inOrder(report).catch(ignore);
  // By its path, because git and editors replace both the file and its folder.
  watchFile(path, { interval: EVERY_MS }, look);
  void look();
  return look;
}
