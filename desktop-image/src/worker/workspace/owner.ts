import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { succeeds } from "../../shared/failures.ts";

const run = promisify(execFile);
const MAPPED = ["unshare", "--map-auto", "--map-root-user"];
/** A project's own programs of the same names may be first on the usual PATH. */
export const SYSTEM_ONLY = { PATH: "/usr/bin:/bin", LC_ALL: "C.UTF-8" };

let found: Promise<string[]> | undefined;

/**
 * Nested Docker's files belong to the agent's sub-ids. These words run a command as the root of all those ids, as
 * Docker's daemon is. There are none under the strict profile, which allows neither that nor Docker.
 */
export function asOwner(): Promise<string[]> {
  found ??= succeeds(run("/usr/bin/env", [...MAPPED, "true"], { env: SYSTEM_ONLY })).then((works) =>
    works ? MAPPED : [],
  );
  return found;
}

export async function runAsOwner(...command: string[]): Promise<void> {
  await run("/usr/bin/env", [...(await asOwner()), ...command], { env: SYSTEM_ONLY });
}

/** Also what a container wrote, and folders that are read-only, as Go's modules are. */
export async function removeTrees(...paths: string[]): Promise<void> {
  const script = 'rm -rf -- "$@" 2> /dev/null || { chmod -Rf u+rwX -- "$@"; rm -rf -- "$@"; }';
  await runAsOwner("sh", "-c", script, "sh", ...paths);
}
