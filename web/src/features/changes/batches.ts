import type { FileRef } from "../diff/rows.ts";

const MAX_FILES = 30;
const MAX_LINES = 3000;

/** The next patches to ask for: from the first missing file on, within one repository and a modest size. */
export function nextBatch(missing: readonly FileRef[]): FileRef[] {
  const batch: FileRef[] = [];
  let lines = 0;
  for (const ref of missing) {
    lines += ref.file.additions + ref.file.deletions;
    const first = batch[0];
    if (first && (ref.repository !== first.repository || batch.length === MAX_FILES || lines > MAX_LINES)) break;
    batch.push(ref);
  }
  return batch;
}
