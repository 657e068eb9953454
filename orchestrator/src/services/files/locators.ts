import { scopes, type Thing } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import { notFound, orMissing } from "../../base/errors.ts";
import type { Locator } from "../../base/routes/handler.ts";
import { findFile } from "./queries.ts";
import { findScope, type Scope, scopeName, scopeOf, UPLOADS } from "./scopes.ts";

/** What a permission on these files is asked for. */
export function thingOf({ storeId, projectId }: Scope): Thing {
  if (projectId !== null) return { projectId };
  return storeId === UPLOADS.storeId ? "self" : "installation";
}

export function fileLocators(db: Db): Record<string, Locator> {
  return {
    scope: {
      async find(name) {
        const scope = await orMissing(findScope(db, name));
        return scope && { thing: thingOf(scope), key: scopeName(scope) };
      },
      missing: (name) => notFound(name.startsWith(scopes.task("")) ? "task" : "project", name.replace(/^\w+:/, "")),
    },
    file: {
      async find(id) {
        const row = await orMissing(findFile(db, id));
        return row && { thing: thingOf(scopeOf(row)) };
      },
      missing: (id) => notFound("file", id),
    },
  };
}
