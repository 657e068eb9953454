import { UserError } from "../../../base/errors.ts";
import type { RepositoryRow } from "../../../work/projects/tables.ts";
import type { Context } from "../context/context.ts";
import type { SpecsChange } from "../context/git.ts";
import type { Mirror } from "../core/mirror.ts";
import { SPECS_BRANCH, SPECS_REF, servedRef, upstreamRef } from "../core/refs.ts";
import { commitTree, editTree, type TreeEdit } from "../mirror/commits.ts";
import { fetchHeld } from "../mirror/fetcher.ts";
import { settle } from "../mirror/settle.ts";
import type { PushResult } from "../upstream/failures.ts";
import { UpstreamError } from "../upstream/failures.ts";
import { failureOf, type Pusher } from "./pusher.ts";
import { recordPush } from "./rows.ts";
import { despiteRaces, pushHeld } from "./send.ts";
import { keepsSpecs, storeSpecs } from "./specs.ts";

// Pushes that a person asked for, and waits for.

export function pushUpstream(
  context: Context,
  repository: RepositoryRow,
  commit: string,
  branch: string,
): Promise<PushResult> {
  const mirror = context.mirror(repository.id);
  return mirror.talking(async (): Promise<PushResult> => {
    const id = await mirror.resolve(commit);
    if (!id) throw new UserError("commit_not_found", `${repository.name} has no commit ${commit}.`, { status: 404 });
    const failure = await pushHeld(context, repository, { commit: id, branch }).then(() => null, failureOf);
    if (!failure) {
      await settle(context, repository);
      return { kind: "ok" };
    }
    if (failure.kind === "moved" || failure.kind === "unreachable") {
      // The push may have landed and only its answer been lost. If this fetch fails too, the first failure stands.
      await fetchHeld(context, repository).catch(() => {});
      if ((await mirror.resolve(upstreamRef(branch))) === id) return { kind: "ok" };
    }
    return { kind: failure.kind, reason: failure.message };
  });
}

export function deleteUpstream(
  context: Context,
  repository: RepositoryRow,
  branch: string,
  commit: string,
): Promise<PushResult> {
  const mirror = context.mirror(repository.id);
  const flags = ["--porcelain", `--force-with-lease=${servedRef(branch)}:${commit}`];
  return mirror.talking(async (): Promise<PushResult> => {
    const failure = await context.upstream
      .git(mirror.path, context.remoteOf(repository), { command: "push", flags, rest: [`:${servedRef(branch)}`] })
      .then(() => null, failureOf);
    if (failure) return { kind: failure.kind, reason: failure.message };
    await mirror.setRefs([[upstreamRef(branch), null]]);
    await settle(context, repository);
    return { kind: "ok" };
  });
}

export function commitSpecs(
  context: Context,
  pusher: Pusher,
  repository: RepositoryRow,
  { files, message, check, taskId }: SpecsChange,
): Promise<string> {
  const mirror = context.mirror(repository.id);
  const canWait = (error: unknown) => taskId !== undefined && error instanceof UpstreamError && error.kind !== "moved";
  return mirror.talking(async () => {
    const kept = await keepsSpecs(context, repository);
    await fetchHeld(context, repository).catch((error: unknown) => {
      if (!canWait(error) && !(kept && error instanceof UpstreamError)) throw error;
    });
    const edits = await Promise.all(Object.entries(files).map(([path, text]) => editOf(mirror, path, text)));
    const head = await despiteRaces(context, repository, async () => {
      const parent = await mirror.resolve(SPECS_REF);
      await check?.(parent);
      const tree = await editTree(context, mirror, parent, edits);
      if (parent && (await mirror.run(["rev-parse", `${parent}^{tree}`])).trim() === tree) return parent;
      const commit = await commitTree(context, mirror, { tree, parents: parent ? [parent] : [], message });
      try {
        await storeSpecs(context, repository, commit);
      } catch (error) {
        if (taskId === undefined || !canWait(error)) throw error;
        await recordPush(context.db, { taskId, repositoryId: repository.id, name: SPECS_BRANCH }, commit);
        context.bus.publish({ type: "task", taskId });
        pusher.wake(repository.id);
      }
      return commit;
    });
    await settle(context, repository);
    return head;
  });
}

async function editOf(mirror: Mirror, path: string, text: string | null): Promise<TreeEdit> {
  // update-index skips such a path with only a warning.
  if (path.split("/").some((part) => /^(\.{0,2}|\.git)$|\0/i.test(part))) {
    throw new UserError("bad_path", `${JSON.stringify(path)} is not a path that git can hold.`);
  }
  const id = (await mirror.run(["hash-object", "-w", "--stdin"], { input: text ?? "" })).trim();
  if (text === null) return { path, id, mode: "0" };
  return { path, id, mode: path.endsWith(".sh") ? "100755" : "100644" };
}
