import { can, meantBy, quickTasksOf, type Subject, scopes, type Thing } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import { notFound, orMissing, type UserError } from "../../base/errors.ts";
import type { Locator } from "../../base/routes/handler.ts";
import { assertCan } from "../../work/people/allowed.ts";
import { filesWithIds, findFile } from "./queries.ts";
import { findScope, type Scope, scopeName, scopeOf, UPLOADS, uploaderOf } from "./scopes.ts";
import type { FileRow } from "./tables.ts";

/** What a permission on these files is asked for. Another person's upload is as hidden as their Quick tasks. */
function thingOf(scope: Scope, { person }: Subject): Thing {
  if (scope.projectId !== null) return { projectId: scope.projectId };
  if (scope.storeId !== UPLOADS.storeId) return "installation";
  const uploader = uploaderOf(scope);
  return uploader === person?.id ? "self" : { projectId: quickTasksOf(uploader) };
}

function scopeMeant(db: Db, subject: Subject, name: string): Promise<Scope | undefined> {
  const meant = name.replace(/(?<=^project:).+/s, (project) => meantBy(subject, project));
  return orMissing(findScope(db, meant));
}

const missingScope = (name: string): UserError =>
  notFound(name.startsWith(scopes.task("")) ? "task" : "project", name.replace(/^\w+:/, ""));

export function fileLocators(db: Db): Record<string, Locator> {
  return {
    scope: {
      async find(name, subject) {
        const scope = await scopeMeant(db, subject, name);
        return scope && { thing: thingOf(scope, subject), key: scopeName(scope) };
      },
      missing: missingScope,
    },
    file: {
      async find(id, subject) {
        const row = await orMissing(findFile(db, id));
        return row && { thing: thingOf(scopeOf(row), subject) };
      },
      missing: (id) => notFound("file", id),
    },
  };
}

// A route's rule is about its path. These are for what a body names.

export async function findWritableScope(db: Db, subject: Subject, name: string): Promise<Scope> {
  const scope = await scopeMeant(db, subject, name);
  if (!scope || !can(subject, "read", thingOf(scope, subject))) throw missingScope(name);
  assertCan(subject, "work", thingOf(scope, subject));
  return scope;
}

export async function readableFiles(db: Db, subject: Subject, ids: string[]): Promise<FileRow[]> {
  return (await filesWithIds(db, ids)).filter((row) => can(subject, "read", thingOf(scopeOf(row), subject)));
}

/** An attachment that the subject may not read loses its id, and so is refused exactly as one that is gone. */
export async function withReadable<Input extends { attachments?: string[] }>(
  db: Db,
  subject: Subject,
  input: Input,
): Promise<Input> {
  if (!input.attachments?.length) return input;
  const readable = new Set((await readableFiles(db, subject, input.attachments)).map(({ id }) => id));
  return { ...input, attachments: input.attachments.map((id) => (readable.has(id) ? id : "")) };
}
