import { shellWord } from "@deskhand/protocol/link";
import { type Checkout, localRef, originRef } from "./checkout.ts";
import { START_REF } from "./stand.ts";
import { fetchOrigin } from "./transfer.ts";

/** The checkout still stands on `from`, a head that the orchestrator has replaced. */
export interface Behind {
  from: string;
  /** For the agent. */
  note: string;
}

/** The head that the working branch is served at, and those that the orchestrator replaced to get there. */
async function askOrigin(checkout: Checkout, branch: string): Promise<{ head?: string; replaced: string[] }> {
  const marks = `refs/replaced/${branch}/`;
  // If the orchestrator is away, whatever needs it next says so.
  const listing = await checkout.git(["ls-remote", checkout.url, localRef(branch), `${marks}*`]).catch(() => "");
  const refs = listing.split("\n").map((line) => line.split("\t") as [string, string?]);
  return {
    head: refs.find(([, ref]) => ref === localRef(branch))?.[0],
    replaced: refs.filter(([id, ref]) => ref === marks + id).map(([id]) => id),
  };
}

/**
 * The orchestrator rebases a stacked task, and merges the base branch in for a person. This moves the checkout along,
 * with its uncommitted work and unpushed commits. Where those are in the way, it changes nothing.
 */
export async function followReplacement(checkout: Checkout, branch: string): Promise<Behind | null> {
  const { head, replaced } = await askOrigin(checkout, branch);
  const local = head && replaced.length > 0 && (await checkout.resolve(localRef(branch)));
  if (!head || !local || (await checkout.onceHad(branch, head))) return null;
  await fetchOrigin(checkout);
  if (await checkout.contains(local, head)) return null;

  let from: string | null = null;
  for (const id of replaced) {
    const isOurs = (await checkout.resolve(id)) !== null && (await checkout.contains(local, id));
    if (isOurs && (from === null || (await checkout.contains(id, from)))) from = id;
  }
  if (from === null) return null;

  const isFree = !checkout.isMidway() && (await checkout.currentRef()) === localRef(branch);
  if (isFree && (await moveOnto(checkout, branch, { local, from, head }))) {
    if ((await checkout.resolve(START_REF)) === from) await checkout.git(["update-ref", START_REF, head]);
    return null;
  }
  const command = `git rebase --autostash --onto ${shellWord(originRef(branch))} ${from} ${shellWord(branch)}`;
  return {
    from,
    note: `${branch} was brought up to date with its base branch, but work in ${checkout.folder} was in the way of following it. Before anything else, run \`${command}\` there, and resolve what conflicts.`,
  };
}

async function moveOnto(
  checkout: Checkout,
  branch: string,
  { local, from, head }: Record<"local" | "from" | "head", string>,
): Promise<boolean> {
  if (local === from)
    return checkout.attempt(["checkout", "--quiet", "--no-overwrite-ignore", "-B", branch, head, "--"]);
  if (await checkout.attempt(["rebase", "--quiet", "--no-autostash", "--onto", head, from])) return true;
  if (checkout.isMidway()) await checkout.git(["rebase", "--abort"]);
  return false;
}
