import { isNull } from "drizzle-orm";
import { createPlaces } from "../../../base/bounds.ts";
import { messageOf, UserError } from "../../../base/errors.ts";
import { createLocks } from "../../../base/locks.ts";
import { type Caller, idOf, type OutwardHandler, type ProjectCaller } from "../../../base/outward.ts";
import { assertCurrent } from "../../../work/aggregate/epoch.ts";
import { repositoriesOf } from "../../../work/projects/queries.ts";
import type { RepositoryRow } from "../../../work/projects/tables.ts";
import { findTask } from "../../../work/tasks/queries.ts";
import { repositoriesOfTask } from "../../../work/tasks/repositories.ts";
import type { TaskRow } from "../../../work/tasks/tables.ts";
import type { Context } from "../context/context.ts";
import { upstreamRef } from "../core/refs.ts";
import { branches } from "../core/tables.ts";
import { LFS_JSON } from "../lfs/client.ts";
import { createLfsRelay } from "../lfs/relay.ts";
import { settle } from "../mirror/settle.ts";
import type { Pusher } from "../pushes/pusher.ts";
import { branchKey, findBranch } from "../pushes/rows.ts";
import type { Exchange } from "../serving/exchange.ts";
import { createSubmodules, type Source } from "../serving/submodules.ts";
import { parseRepositoryUrl } from "../upstream/url.ts";
import { advertisePush, receivePack } from "./receive-pack.ts";
import { uploadPack } from "./upload-pack.ts";

/** `/<name>.git`, then `/modules/<its name in hex>` for each level of submodule, then what is asked of it. */
const ROUTE = /^(\/([^/]+)\.git((?:\/modules\/[\da-f]+){0,8}))\/(.+)$/;

/** Bounds the git processes that one sandbox can cause. */
const MAX_AT_ONCE = 96;

export function createService(context: Context, pusher: Pusher): OutwardHandler<Caller | ProjectCaller> {
  const { db } = context;
  const submodules = createSubmodules(context);
  const lfs = createLfsRelay(context);
  const inTurn = createLocks();
  const takePlace = createPlaces(MAX_AT_ONCE);

  /** Pins where the working branch begins, the first time that the task reads the repository. */
  async function startOf(caller: Caller, task: TaskRow, repository: RepositoryRow): Promise<string | null> {
    if (!task.branch) return null;
    const key = { taskId: task.id, repositoryId: repository.id, name: task.branch };
    const row = await findBranch(db, key);
    if (row?.start || row?.commit) return row.start;
    const start = await context.mirror(repository.id).resolve(upstreamRef(repository.baseBranch));
    if (!start) return null;
    await db.transaction(async (tx) => {
      await assertCurrent(tx, caller);
      await tx
        .insert(branches)
        .values({ ...key, start })
        .onConflictDoUpdate({ target: branchKey, set: { start }, setWhere: isNull(branches.start) });
    });
    await settle(context, repository);
    return start;
  }

  async function route(caller: Caller | ProjectCaller, exchange: Exchange): Promise<void> {
    const { request } = exchange;
    const url = new URL(request.url ?? "/", "http://git");
    const [, prefix = "", name, modules = "", action = ""] = ROUTE.exec(url.pathname) ?? [];
    const own = "taskId" in caller ? { caller, task: await findTask(db, caller.taskId) } : null;
    const known = own
      ? await repositoriesOfTask(db, own.task)
      : (await repositoriesOf(db, caller.projectId)).map((row) => ({ ...row, continuedFrom: null }));
    const attached = known.filter(({ removedAt }) => removedAt === null);
    const repository = attached.find((candidate) => encodeURIComponent(candidate.name) === name);
    if (!repository)
      throw new UserError("repository_not_found", "This project has no such repository.", { status: 404 });
    const mirror = context.mirror(repository.id);
    const asked = `${request.method} ${action === "info/refs" ? url.searchParams.get("service") : action}`;

    const source = async (): Promise<Source> => {
      // A start asks for its code and its plans at once, and one of the two is enough to pin it.
      const start =
        own && (await inTurn(`${own.task.id} ${repository.id}`, () => startOf(own.caller, own.task, repository)));
      const commits = [upstreamRef(repository.baseBranch), ...(start ? [start] : [])];
      const names = modules.split("/modules/").slice(1);
      return submodules.follow(
        {
          mirror,
          commits,
          address: parseRepositoryUrl(repository.url),
          remote: async () => context.remoteOf(repository),
        },
        names.map((hex) => Buffer.from(hex, "hex").toString()),
        attached,
      );
    };
    const writer = () => {
      if (own) return own;
      throw new UserError("push_refused", "A sandbox that has no task may not push.", { status: 403 });
    };
    const assertWritable = async () => {
      if (modules) {
        const message = "A task may not push to a submodule. To change it, attach its repository to the project.";
        throw new UserError("push_refused", message, { status: 403 });
      }
      await assertCurrent(db, writer().caller);
    };

    if (asked === "GET git-upload-pack" || asked === "POST git-upload-pack") {
      return uploadPack((await source()).mirror.path, exchange, context.closing);
    }
    if (asked === "GET git-receive-pack" || asked === "POST git-receive-pack") {
      await assertWritable();
      if (request.method === "GET") return advertisePush(mirror, exchange);
      return receivePack({ context, pusher, ...writer(), repository }, exchange);
    }
    if (action.startsWith("info/lfs/objects/")) {
      const base = `http://${request.headers.host}${prefix}/info/lfs/objects`;
      return lfs.serve({ source, assertWritable, base, rest: action.split("/").slice(3) }, exchange);
    }
    throw new UserError("not_found", "The git service has nothing there.", { status: 404 });
  }

  return {
    async request(caller, request, response) {
      const release = takePlace(idOf(caller));
      try {
        if (!release) throw new UserError("busy", "Too many git requests at once.", { status: 429 });
        await route(caller, { request, response });
      } catch (err) {
        if (!(err instanceof UserError))
          context.log[response.destroyed ? "debug" : "warn"]({ err }, "A git request failed");
        if (response.writableEnded) return;
        if (response.headersSent) return void response.destroy();
        // Git shows a plain text answer, and Git LFS a JSON one.
        const isLfs = request.url?.includes("/info/lfs/");
        response.writeHead(err instanceof UserError ? err.status : 500, {
          "content-type": isLfs ? LFS_JSON : "text/plain; charset=utf-8",
          connection: "close",
        });
        response.end(isLfs ? JSON.stringify({ message: messageOf(err) }) : `${messageOf(err)}\n`);
      } finally {
        release?.();
      }
    },
  };
}
