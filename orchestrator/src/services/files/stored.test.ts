import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { afterAll, expect, test } from "vitest";
import { createDb } from "../../base/db/db.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { collect } from "./collect.ts";
import { openDiskContents } from "./disk-contents.ts";
import { taskScope } from "./scopes.ts";
import { createStoredFiles } from "./stored.ts";

const database = await createTestDatabase();
const folder = await mkdtemp(join(tmpdir(), "deskhand-stored-"));
afterAll(() => Promise.all([database.close(), rm(folder, { recursive: true })]));

test("slow storage holds up no other file, and contents that are being removed can be stored again", async () => {
  const rig = createRig(createDb(database.pool));
  const { id, projectId } = await rig.add(await rig.addProject());
  const scope = taskScope(projectId, id);
  const contents = await openDiskContents(folder);
  const stored = createStoredFiles({ ...rig, contents, settings: { maxFileMb: 1 }, collectSoon() {} });
  const put = (path, words) => stored.put(scope, path, { size: null, bytes: Readable.from([Buffer.from(words)]) });
  await put("old.txt", "Twice");
  await stored.remove(scope, "old.txt", false);

  let again = Promise.resolve();
  async function remove(hash) {
    again = put("new.txt", "Twice");
    await put("other.txt", "Other");
    await contents.remove(hash);
  }
  await collect(rig.db, { ...contents, remove });

  const { hash, size } = await again;
  expect(await text(await stored.read(hash, { start: 0, length: size }))).toBe("Twice");
});
