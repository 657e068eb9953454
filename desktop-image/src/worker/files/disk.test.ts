import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { listFolder } from "./disk.ts";

test("a folder is paged in natural order when that is asked for, and by bytes otherwise", async () => {
  const folder = await mkdtemp(join(tmpdir(), "deskhand-disk-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const names = ["9", "10", "Apple", "apple", "Éclair", "file02", "file2", "file10", "Zebra"];
  await Promise.all([mkdir(join(folder, "zoo")), ...names.map((name) => writeFile(join(folder, name), ""))]);

  const seen: string[] = [];
  for (let after: string | null = ""; after !== null; ) {
    const page = await listFolder(folder, { after, limit: 1, order: "natural" });
    seen.push(...page.entries.map(({ name }) => name));
    after = page.next;
  }
  expect(seen).toEqual(["zoo", ...names]);
  const { entries } = await listFolder(folder, { limit: 100 });
  expect(entries.map(({ name }) => name)).toEqual(["zoo", ...names.toSorted()]);
});
