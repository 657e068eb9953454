import { test as base } from "vitest";
import { createDb, type Db } from "../../../base/db/db.ts";
import { createTestDatabase } from "../../../host/postgres/testing/database.ts";
import { createRig, type Rig } from "./rig.ts";

/** One database for the file, and a rig for each test. */
export const test = base.extend<{ db: Db; rig: Rig }>({
  db: [
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern.
    async ({}, use) => {
      const database = await createTestDatabase();
      await use(createDb(database.pool));
      await database.close();
    },
    { scope: "file" },
  ],
  rig: async ({ db }, use) => {
    const rig = await createRig(db);
    await use(rig);
    await rig.close();
  },
});
