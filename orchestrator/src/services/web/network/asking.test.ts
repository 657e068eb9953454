import { mkdtemp, readdir, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createAsking } from "./asking.ts";

test("a tool is asked in the server's own cache, where no other user can put settings above it", async () => {
  const root = await realpath(await mkdtemp(join(tmpdir(), "deskhand-asking-")));
  onTestFinished(() => rm(root, { recursive: true, force: true }));
  const cache = join(root, "cache");
  const folder = await createAsking({}, cache, () => Promise.reject()).run([process.execPath, "-p", "process.cwd()"]);
  expect([dirname(folder), await readdir(cache)]).toEqual([cache, []]);
});
