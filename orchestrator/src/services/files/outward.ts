import type { IncomingMessage } from "node:http";
import { pipeline } from "node:stream/promises";
import {
  fileRequests,
  Input,
  KnownRequest,
  Located,
  MAX_LINE_BYTES,
  readAll,
  Showing,
  writeBundle,
} from "@deskhand/protocol/link";
import * as z from "zod";
import type { Db } from "../../base/db/db.ts";
import { invalidInput, notFound } from "../../base/errors.ts";
import { type Caller, type OutwardHandler, refusePages } from "../../base/outward.ts";
import { readInput } from "../../base/routes/input.ts";
import { assertCurrent } from "../../work/aggregate/epoch.ts";
import type { Grants } from "./grants.ts";
import { knownTo, saveFromSandbox } from "./outputs.ts";
import { readNewPath, readPath } from "./paths.ts";
import { findAt, findFile, nothingAt, pageOf, seenBy } from "./queries.ts";
import { uploadOf } from "./receive.ts";
import { INSTALLATION, projectScope, type Scope, taskScope } from "./scopes.ts";
import { saveScreenshot } from "./screenshots.ts";
import type { StoredFiles } from "./stored.ts";
import type { FileRow } from "./tables.ts";
import { viewOf, viewsOf } from "./view.ts";

const PAGE = 200;
const Count = z.coerce.number().int().min(0);
const Listing = Located.extend({ recursive: z.stringbool(), after: z.string().optional() });
const Reading = z.object({ id: Input.shape.id, start: Count, length: Count });
const Saving = z.object({ path: z.string(), show: Showing });

type Answer = { json: unknown } | { bytes: AsyncIterable<Buffer> };
type Answerer = (caller: Caller, query: Record<string, string>, request: IncomingMessage) => Promise<Answer>;

function scopeFor({ projectId, taskId }: Caller, name: Located["scope"]): Scope {
  return { task: taskScope(projectId, taskId), project: projectScope(projectId), installation: INSTALLATION }[name];
}

function mayRead({ projectId, taskId }: Caller, row: FileRow): boolean {
  if (row.taskId !== null) return row.taskId === taskId;
  return row.storeId === projectId || row.storeId === INSTALLATION.storeId;
}

/** Stored files as a sandbox reaches them. It reads its task's, its project's and the installation's, and writes only its task's. */
export function createFileService(db: Db, stored: StoredFiles, grants: Grants): OutwardHandler {
  async function locate(caller: Caller, { scope, path }: Located): Promise<FileRow> {
    const row = await findAt(db, scopeFor(caller, scope), path);
    if (!mayRead(caller, row)) throw nothingAt(path);
    return row;
  }

  const answerers: Record<keyof typeof fileRequests, Answerer> = {
    async list(caller, query) {
      const listing = Listing.parse(query);
      if (readPath(listing.path) !== "") await locate(caller, listing);
      const scope = scopeFor(caller, listing.scope);
      const { rows, ...page } = await pageOf(db, scope, { ...listing, limit: PAGE }, seenBy(caller.taskId));
      return { json: { entries: await viewsOf(db, rows, scope), ...page } };
    },
    find: async (caller, query) => ({ json: await viewOf(db, await locate(caller, Located.parse(query))) }),
    async read(caller, query) {
      const { id, start, length } = Reading.parse(query);
      const row = await findFile(db, id);
      if (row.hash === null || !mayRead(caller, row)) throw notFound("file", id);
      return { bytes: await stored.read(row.hash, { start, length: Math.max(0, Math.min(length, row.size - start)) }) };
    },
    async bundle(caller, query) {
      const { id, path } = Input.parse(query);
      const row = await findFile(db, id);
      const granted = grants.has(caller.taskId, id);
      if (!granted && !mayRead(caller, row)) throw notFound("file", id);
      return { bytes: writeBundle(stored.items(row, readNewPath(path), granted ? undefined : seenBy(caller.taskId))) };
    },
    async known(caller, _query, request) {
      const asked = readInput(KnownRequest, await readAll(request, MAX_LINE_BYTES));
      return { json: await knownTo(db, caller, asked) };
    },
    async save(caller, query, request) {
      const saving = Saving.parse(query);
      const { size, hash } = await saveFromSandbox(db, stored, caller, saving, uploadOf(request));
      return { json: { path: saving.path, size, hash } };
    },
    async screenshot(caller, { name = "" }, request) {
      const { size, hash } = await saveScreenshot(db, stored, caller, name, uploadOf(request));
      return { json: { path: name, size, hash } };
    },
  };
  const byPath = new Map<string, Answerer>(
    Object.entries(answerers).map(([name, answer]) => [fileRequests[name as keyof typeof fileRequests], answer]),
  );

  return {
    async request(caller, request, response) {
      const { pathname, searchParams } = new URL(request.url ?? "/", "http://files");
      const answerer = request.method === "POST" ? byPath.get(pathname) : undefined;
      if (!answerer) throw notFound("route", pathname);
      refusePages(request);
      await assertCurrent(db, caller);
      const answer = await answerer(caller, Object.fromEntries(searchParams), request).catch((error) => {
        throw invalidInput(error);
      });
      if ("json" in answer) response.end(Buffer.from(JSON.stringify(answer.json)));
      else await pipeline(answer.bytes, response);
    },
  };
}
