import { createHash } from "node:crypto";
import { chmodSync, lstatSync, mkdirSync } from "node:fs";
import { UserError } from "../../base/errors.ts";
import { isRoot } from "./command.ts";

export function shortHash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 8);
}

/** A folder with a short path, for sockets: their paths end at about a hundred bytes. */
export function ensureRunFolder(): string {
  const uid = process.getuid?.();
  const folder = isRoot() ? "/run/deskhand" : `/tmp/deskhand-${uid}`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (lstatSync(folder).uid !== uid) {
    throw new UserError("run_folder_taken", `${folder} belongs to another user. Remove it and start again.`);
  }
  // Root's Postgres runs as another user, who has to get through.
  if (isRoot()) chmodSync(folder, 0o755);
  return folder;
}
