import { randomBytes } from "node:crypto";
import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Db } from "../db/db.ts";
import { writeWhole } from "../durable.ts";
import { messageOf, UserError, unlessAbsent } from "../errors.ts";
import { newId } from "../ids.ts";
import { installation } from "./tables.ts";

export async function makeHome(home: string): Promise<void> {
  await mkdir(home, { recursive: true, mode: 0o700 }).catch((error) => {
    throw new UserError(
      "bad_home",
      `The data folder cannot be made (${messageOf(error)}). Choose another with DESKHAND_HOME.`,
    );
  });
}

/** Whole or not at all, and readable by the server's user alone. */
export async function writeHomeFile(home: string, name: string, text: string): Promise<void> {
  await writeWhole(join(home, name), `${text}\n`, 0o600);
}

async function readHomeFile(home: string, name: string): Promise<string | undefined> {
  return (await readFile(join(home, name), "utf8").catch(unlessAbsent))?.trim() || undefined;
}

async function secretFile(home: string, name: string): Promise<string> {
  const stored = await readHomeFile(home, name);
  if (stored) return stored;
  const secret = randomBytes(32).toString("hex");
  await writeHomeFile(home, name, secret);
  return secret;
}

export interface Identity {
  installationId: string;
  key: Buffer;
  token: string;
}

/**
 * The id labels this installation's sandboxes, and the sweep removes those that the database does not know.
 * So it is kept only while the data folder and the database agree on it: with another database, or in a restored
 * copy, the earlier sandboxes are left alone.
 */
export async function loadIdentity(home: string, db: Db): Promise<Identity> {
  const [row] = await db.select().from(installation);
  if (row && (await readHomeFile(home, "key")) === undefined) {
    throw new UserError(
      "key_missing",
      `The database is in use, but its encryption key is not at ${join(home, "key")}. Put that file back, or restore a backup.`,
    );
  }
  // Before the row that says that the database is in use.
  const key = Buffer.from(await secretFile(home, "key"), "hex");
  let installationId = await readHomeFile(home, "installation-id");
  if (installationId === undefined || installationId !== row?.id) {
    installationId = newId();
    await writeHomeFile(home, "installation-id", installationId);
    await db
      .insert(installation)
      .values({ id: installationId })
      .onConflictDoUpdate({ target: installation.row, set: { id: installationId } });
  }
  return {
    installationId,
    key,
    token: await secretFile(home, "token"),
  };
}
