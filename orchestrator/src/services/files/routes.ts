import { type Actor, fileApi } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import type { Transact } from "../../base/events/transact.ts";
import { done, type Handler, handle } from "../../base/routes/handler.ts";
import { personOf } from "../../work/people/allowed.ts";
import { noteSteering } from "../../work/tasks/steering.ts";
import { findWritableScope, readableFiles } from "./access.ts";
import { type Exchange, sendFile, sendZip } from "./download.ts";
import { searchLibrary } from "./library.ts";
import { nameOf, readPath } from "./paths.ts";
import { findAt, findFile, pageOf } from "./queries.ts";
import { uploadOf } from "./receive.ts";
import { findScope, type Scope } from "./scopes.ts";
import type { StoredFiles, Top } from "./stored.ts";
import { viewOf, viewsOf } from "./view.ts";

export function fileRoutes(db: Db, transact: Transact, stored: StoredFiles): Handler[] {
  /** The agent can read what is put among its task's files. */
  const notePutting = async ({ taskId }: Scope, by: Actor) =>
    taskId && transact((unit) => noteSteering(unit, taskId), by);

  function zip(exchange: Exchange, top: Top) {
    const name = nameOf(top.path) || "files";
    return sendZip(exchange, name, () => stored.items(top, name));
  }

  return [
    handle(fileApi.list, async ({ params, query }) => {
      const scope = await findScope(db, params.scope);
      const { rows, ...page } = await pageOf(db, scope, query);
      return { entries: await viewsOf(db, rows, scope), ...page };
    }),
    handle(fileApi.find, async ({ params, query }) => {
      const scope = await findScope(db, params.scope);
      return viewOf(db, await findAt(db, scope, query.path), scope);
    }),
    handle(fileApi.put, async ({ params, query, request, actor }) => {
      const scope = await findScope(db, params.scope);
      await notePutting(scope, actor);
      return viewOf(db, await stored.put(scope, query.path, uploadOf(request.raw)), scope);
    }),
    handle(fileApi.remove, async ({ params, query }) => {
      await stored.remove(await findScope(db, params.scope), query.path, query.recursive);
      return done();
    }),
    handle(fileApi.makeFolder, async ({ params, body }) => {
      const scope = await findScope(db, params.scope);
      return viewOf(db, await stored.makeFolder(scope, body.path), scope);
    }),
    handle(fileApi.move, async ({ params, body, subject, actor }) => {
      const from = await findScope(db, params.scope);
      const to = body.toScope === undefined ? from : await findWritableScope(db, subject, body.toScope);
      await notePutting(to, actor);
      return viewOf(db, await stored.move(from, body.from, to, body.to, { guardLibrary: body.guardLibrary }), to);
    }),
    handle(fileApi.zip, async ({ params, query, ...exchange }) => {
      const scope = await findScope(db, params.scope);
      const root = { storeId: scope.storeId, path: scope.root, hash: null, size: 0, updatedAt: new Date() };
      return zip(exchange, readPath(query.path) === "" ? root : await findAt(db, scope, query.path));
    }),
    handle(fileApi.limits, async ({ params }) => stored.limits(await findScope(db, params.scope))),
    handle(fileApi.stage, async ({ query, request, subject }) =>
      viewOf(db, await stored.stage(query.path, uploadOf(request.raw), personOf(subject).id)),
    ),
    handle(fileApi.show, async ({ params }) => viewOf(db, await findFile(db, params.file))),
    handle(fileApi.lookUp, async ({ body, subject }) => viewsOf(db, await readableFiles(db, subject, body.ids))),
    handle(fileApi.content, async ({ params, query, ...exchange }) => {
      const row = await findFile(db, params.file);
      if (!row.isFile) return zip(exchange, row);
      const { hash, size } = await stored.contentOf(row.id, query.version ?? row.version);
      const name = nameOf(row.path);
      return sendFile(exchange, { name, size, tag: hash, read: (span) => stored.read(hash, span) }, query.download);
    }),
    handle(fileApi.versions, ({ params, query }) => stored.versions(params.file, query)),
    handle(fileApi.restore, async ({ params, body }) => viewOf(db, await stored.restore(params.file, body.version))),
    handle(fileApi.library, ({ query, subject }) => searchLibrary(db, subject, query)),
  ];
}
