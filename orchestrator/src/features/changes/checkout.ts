import { Readable } from "node:stream";
import type { Checkout, checkoutApi } from "@deskhand/protocol";
import type { Manifest } from "@deskhand/protocol/link";
import type * as z from "zod";
import { conflict } from "../../base/errors.ts";
import { upstreamRef } from "../../services/git/context/git.ts";
import { findTask } from "../../work/tasks/queries.ts";
import type { Freshener } from "./fresh.ts";
import type { Objects } from "./objects.ts";
import { fromSavedName } from "./saved-names.ts";
import type { SideFinder, SideOptions } from "./sides.ts";
import { isDirty } from "./uncommitted.ts";

/** A task's work as git objects, for a person's own machine. It needs no sandbox, and nothing from upstream. */
export interface Checkouts {
  show(taskId: string): Promise<Checkout>;
  pack(taskId: string, wanted: z.output<typeof checkoutApi.pack.query>, signal?: AbortSignal): Promise<Readable>;
}

const PACK_TIMEOUT_MS = 60 * 60_000;

export function createCheckouts(
  { db, git, checkpoints }: SideOptions,
  finder: SideFinder,
  fresh: Freshener,
  objectsNamed: (taskId: string, repository: string) => Promise<Objects>,
): Checkouts {
  return {
    async show(taskId) {
      const task = await findTask(db, taskId);
      if (task.branch === null) {
        throw conflict("no_repository", "This task has no repository, so it has no branch to check out.");
      }
      await fresh.checkpoint(taskId);
      const repositories = (await finder.sidesOf(task, "base")).map(async ({ repository, tip, from, to }) => {
        const { name, url, baseBranch } = repository;
        const base = await git.resolve(repository, upstreamRef(baseBranch));
        const uncommitted = to === tip || to === from ? null : to;
        return { repository: name, url, baseBranch, base, head: tip ?? (uncommitted ? null : base), uncommitted };
      });
      const [placed, manifest] = await Promise.all([Promise.all(repositories), checkpoints.storeOf(taskId).latest()]);
      return { branch: task.branch, repositories: placed, leftOut: manifest ? leftOutOf(manifest) : [] };
    },

    async pack(taskId, { repository: name, ...wanted }, signal) {
      const objects = await objectsNamed(taskId, name);
      const commits = Object.values(wanted).filter((commit) => commit !== undefined);
      if ((await Promise.all(commits.map(objects.has))).includes(false)) {
        throw conflict("changes_moved", "The task's work has changed meanwhile. Try again.");
      }
      async function* bytes(): AsyncGenerator<Buffer> {
        const input = commits.map((commit) => `${commit}\n`).join("");
        const args = ["pack-objects", "--revs", "--stdout", "--delta-base-offset", "--quiet"];
        const { stdout, done } = objects.stream(args, { input, signal, timeoutMs: PACK_TIMEOUT_MS });
        yield* stdout;
        await done;
      }
      return Readable.from(bytes(), { objectMode: false });
    },
  };
}

/** Work in `~/repos` that no commit here holds: what did not fit, and what is in another repository than the project's. */
function leftOutOf({ omitted, repositories, files }: Manifest): string[] {
  const submodules = repositories.filter((one) => one.name === null && (isDirty(one) || one.pack !== null));
  const nested = files.flatMap(({ path }) => /^(.*)\/\.git\/HEAD$/s.exec(path)?.[1] ?? []);
  return [...omitted, ...submodules.map(({ path }) => path), ...nested]
    .filter((path) => path.startsWith("repos/"))
    .map(fromSavedName);
}
