import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { Author } from "@deskhand/protocol";
import type { Db } from "../db/db.ts";
import { installation } from "./tables.ts";

async function configured(home: string, key: string): Promise<string | undefined> {
  const result = await promisify(execFile)("git", ["config", "--get", key], { cwd: home }).catch(() => undefined);
  return result?.stdout.trim() || undefined;
}

/** Who commits are by: the installation's setting, else the server's git identity. */
export async function createAuthor(db: Db, home: string): Promise<() => Promise<Author>> {
  const [name, email] = await Promise.all([configured(home, "user.name"), configured(home, "user.email")]);
  const fallback = {
    name: Author.shape.name.safeParse(name).data ?? "Deskhand",
    email: Author.shape.email.safeParse(email).data ?? "deskhand@localhost",
  };
  return async () => (await db.select().from(installation))[0]?.author ?? fallback;
}
