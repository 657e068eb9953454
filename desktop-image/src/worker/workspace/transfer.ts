import { type Checkout, localRef, originRef } from "./checkout.ts";
import { GitError } from "./run-git.ts";

// These name the address rather than `origin`, which the agent may have changed.

/** The orchestrator could not be reached, or failed. Trying again later may work. */
export class TransferError extends Error {}

export type Pushed = { kind: "ok" } | { kind: "behind" } | { kind: "refused"; reason: string };

/** `branches` is a pattern, so that a missing branch is no error. */
export function fetchOrigin(checkout: Checkout, branches = "*", flags: string[] = []): Promise<void> {
  return fetchRefs(checkout, [`+${localRef(branches)}:${originRef(branches)}`], flags);
}

export async function fetchRefs(checkout: Checkout, refspecs: string[], flags: string[] = []): Promise<void> {
  const always = ["--quiet", "--prune", "--update-shallow", "--no-recurse-submodules", "--no-write-fetch-head"];
  // The first protocol lists the refs in its greeting, so a fetch that finds nothing new is one request.
  const config = ["protocol.version=0"];
  await checkout.git(["fetch", ...always, ...flags, checkout.url, ...refspecs], { config }).catch(asTransferError);
}

export async function pushOrigin(checkout: Checkout, commit: string, branch: string, force: boolean): Promise<Pushed> {
  const flags = ["--porcelain", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"];
  try {
    await checkout.git(["push", ...flags, checkout.url, `${force ? "+" : ""}${commit}:${localRef(branch)}`]);
  } catch (error) {
    const reason = error instanceof GitError && /^!\t.*\t\[(?:remote )?rejected\] \((.*)\)$/m.exec(error.stdout)?.[1];
    if (!reason) return asTransferError(error);
    return /^(fetch first|non-fast-forward|failed to update ref)$/.test(reason)
      ? { kind: "behind" }
      : { kind: "refused", reason };
  }
  await checkout.git(["update-ref", originRef(branch), commit]);
  return { kind: "ok" };
}

export const isServerFault = (error: unknown): boolean =>
  error instanceof Error && /(returned error:|HTTP) 50[03]\b/.test(error.message);

export function asTransferError(error: unknown): never {
  const isNetwork =
    error instanceof GitError && NETWORK.test(error.stderr) && !/returned error: 404/.test(error.stderr);
  throw isNetwork ? new TransferError(error.message) : error;
}

const NETWORK =
  /unable to access|RPC failed|hung up|disconnect|early EOF|timed out|dial tcp|connection (refused|reset)/i;
