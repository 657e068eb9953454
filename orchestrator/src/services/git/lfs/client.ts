import { createReadStream, existsSync } from "node:fs";
import { copyFile, lchown, mkdir, realpath, rename, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { readAll } from "@deskhand/protocol/link";
import * as z from "zod";
import { newId } from "../../../base/ids.ts";
import type { Context } from "../context/context.ts";
import { tooLarge } from "../serving/exchange.ts";
import { configAt, type Source } from "../serving/submodules.ts";
import { refusedCredential, UpstreamError, withoutSecret } from "../upstream/failures.ts";
import type { Remote } from "../upstream/upstream.ts";
import type { WebRequest } from "../upstream/web.ts";
import { Action, type Endpoint, endpointOf, type Operation } from "./endpoint.ts";
import { hasObject, objectPath, type Pointer, storeObject } from "./store.ts";

/** Moves one object between upstream and the mirror. */
export type Transfer = () => Promise<void>;

export const LFS_JSON = "application/vnd.git-lfs+json";

const Batch = z.object({
  objects: z.array(
    z.object({
      oid: z.string(),
      actions: z.object({ download: Action, upload: Action, verify: Action }).partial().nullish(),
      error: z.object({ message: z.string() }).nullish(),
    }),
  ),
});

/** Asks upstream about some objects. One that it cannot give, or already has, gets no transfer. */
export async function arrange(
  context: Context,
  source: Source,
  operation: Operation,
  pointers: Pointer[],
): Promise<Map<string, Transfer>> {
  const { mirror, commits } = source;
  const remote = await source.remote();
  const configured = (await configAt(mirror, commits[0] ?? "HEAD", ".lfsconfig")).get("lfs.url");
  if (remote.address.kind === "path" && !configured) {
    return arrangeOnDisk(context, mirror.path, remote.address.path, operation, pointers);
  }
  const endpoint = await endpointOf(context, remote, operation, configured);
  const send = (action: Action, request: WebRequest) => call(context, remote, endpoint, action, request);
  const post = (action: Action, body: unknown) =>
    send(action, {
      method: "POST",
      headers: { accept: LFS_JSON, "content-type": LFS_JSON },
      body: JSON.stringify(body),
    });

  const answer = await post(
    { href: `${endpoint.url}/objects/batch` },
    { operation, transfers: ["basic"], objects: pointers },
  );
  const { objects } = Batch.parse(JSON.parse((await readAll(answer, 16 * 1024 * 1024, tooLarge)).toString()));
  const transfers = new Map<string, Transfer>();
  for (const pointer of pointers) {
    const { actions, error } = objects.find(({ oid }) => oid === pointer.oid) ?? {};
    if (error && operation === "upload") throw refusal(remote, error.message);
    const action = actions?.[operation];
    if (!action) continue;
    transfers.set(pointer.oid, async () => {
      if (operation === "download")
        return storeObject(context, mirror.path, pointer, await send(action, { method: "GET" }));
      const headers = { "content-type": "application/octet-stream", "content-length": String(pointer.size) };
      const body = () => createReadStream(objectPath(mirror.path, pointer));
      await (await send(action, { method: "PUT", headers, body })).dump();
      if (actions.verify) await (await post(actions.verify, pointer)).dump();
    });
  }
  return transfers;
}

async function call(context: Context, remote: Remote, endpoint: Endpoint, action: Action, request: WebRequest) {
  const url = new URL(action.href);
  const login = url.origin === new URL(endpoint.url).origin ? endpoint.headers : {};
  const given = [request.headers, login, action.header].flatMap((headers) => Object.entries(headers ?? {}));
  const headers = Object.fromEntries(given.map(([name, value]) => [name.toLowerCase(), value]));
  // GitLab asks for this one, which is the HTTP client's to choose.
  delete headers["transfer-encoding"];
  const { statusCode, body } = await context.web.send(url, { ...request, headers, trusted: endpoint.trusted });
  if (statusCode < 300) return body;
  const said = `status ${statusCode} ${await readAll(body, 64_000).then(String, () => "")}`;
  if (statusCode === 401 || statusCode === 403) throw refusedCredential(remote);
  throw refusal(remote, said, statusCode >= 500 || statusCode === 429 ? "unreachable" : "refused");
}

function refusal(remote: Remote, said: string, kind: "refused" | "unreachable" = "refused"): UpstreamError {
  const gist = withoutSecret(said, remote).replace(/\s+/g, " ").trim().slice(0, 300);
  return new UpstreamError(kind, "lfs_refused", `The Git LFS server of ${remote.address.name} answered: ${gist}`);
}

/** A repository that is a path keeps its large files in its own git folder. */
async function arrangeOnDisk(
  context: Context,
  mirror: string,
  path: string,
  operation: Operation,
  pointers: Pointer[],
): Promise<Map<string, Transfer>> {
  const folder = await realpath(existsSync(join(path, ".git")) ? join(path, ".git") : path);
  const transfers = new Map<string, Transfer>();
  for (const pointer of pointers) {
    const there = objectPath(folder, pointer);
    const isThere = await hasObject(folder, pointer);
    if (operation === "download" && isThere) {
      transfers.set(pointer.oid, () => storeObject(context, mirror, pointer, createReadStream(there)));
    } else if (operation === "upload" && !isThere) {
      transfers.set(pointer.oid, () => copyInto(folder, objectPath(mirror, pointer), there));
    }
  }
  return transfers;
}

async function copyInto(folder: string, from: string, to: string): Promise<void> {
  const partial = `${to}.${newId()}`;
  await mkdir(dirname(to), { recursive: true });
  await copyFile(from, partial);
  await rename(partial, to);
  if (process.getuid?.() !== 0) return;
  // Leave nothing there that the repository's owner cannot change. A link could lead anywhere, so not through one.
  const { uid, gid } = await stat(folder);
  if ((await realpath(to)) !== to) return;
  for (let made = to; made !== folder; made = dirname(made)) await lchown(made, uid, gid);
}
