import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** Nested Docker's files belong to the agent's sub-ids. The strict profile allows neither Docker nor the use of those. */
export const HAS_SUB_IDS = process.env.DESKHAND_PROFILE === "nested";

/** For `env`: these words run a system program as the root of all those ids, as Docker's daemon is. */
export const AS_OWNER = [
  ...["--ignore-environment", "PATH=/usr/bin:/bin", "LC_ALL=C.UTF-8"],
  ...(HAS_SUB_IDS ? ["unshare", "--map-auto", "--map-root-user"] : []),
];

export async function runAsOwner(...command: string[]): Promise<void> {
  await promisify(execFile)("/usr/bin/env", [...AS_OWNER, ...command]);
}

/** Also what a container wrote, and folders that are read-only, as Go's modules are. */
export async function removeTrees(...paths: string[]): Promise<void> {
  const script = 'rm -rf -- "$@" 2> /dev/null || { chmod -Rf u+rwX -- "$@"; rm -rf -- "$@"; }';
  await runAsOwner("sh", "-c", script, "sh", ...paths);
}
