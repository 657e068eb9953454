import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { succeeds } from "../../shared/failures.ts";

const run = promisify(execFile);
const MAPPED = ["unshare", "--map-auto", "--map-root-user"];

let found: Promise<string[]> | undefined;

/**
 * Nested Docker's files belong to the agent's sub-ids. These words run a command as the root of all those ids, as
 * Docker's daemon is. There are none under the strict profile, which allows neither that nor Docker.
 */
export function asOwner(): Promise<string[]> {
  found ??= succeeds(run("env", [...MAPPED, "true"])).then((works) => (works ? MAPPED : []));
  return found;
}

/** Also what a container wrote, and folders that are read-only, as Go's modules are. */
export async function removeTrees(...paths: string[]): Promise<void> {
  const script = 'rm -rf -- "$@" 2> /dev/null || { chmod -Rf u+rwX -- "$@"; rm -rf -- "$@"; }';
  await run("env", [...(await asOwner()), "sh", "-c", script, "sh", ...paths]);
}
