import { createHash } from "node:crypto";

export const SPECS_BRANCH = "helix-specs";

/** A branch as upstream had it when last seen. */
export const upstreamRef = (branch: string): string => `refs/upstream/${branch}`;

/** The newest commit of a task's working branch, upstream yet or not. Missing until the task has pushed. */
export const workRef = (branch: string): string => `refs/work/${branch}`;

/** A branch as sandboxes see it: upstream's, with the pushes that are on their way there. */
export const servedRef = (branch: string): string => `refs/heads/${branch}`;

/** Holds a ref for each of `branches.replaced`, by which a sandbox knows to move its checkout along. */
export const REPLACED = "refs/replaced/";

/** Where to read plans and the startup script. */
export const SPECS_REF = servedRef(SPECS_BRANCH);

/** `helix-specs` as it would be upstream, for a project that keeps it in Deskhand. It is not derived, but the only copy. */
export const KEPT_SPECS_REF = `refs/kept/${SPECS_BRANCH}`;

/** Upstream and in the mirror: which project has the plain names in this repository. */
export const CLAIM_REF = "refs/deskhand/names";

/** Holds the heads that upstream has had on the branches that tasks continue, each under its task and its own id. */
export const SEEN = "refs/deskhand/seen/";

/** Holds the heads that base branches had before they were force-pushed or deleted. */
export const FORMER_BASES = "refs/former/";

/** A branch's own name could clash with another's, as `a` does with `a/b`, or be too long. */
const markOf = (branch: string): string => createHash("sha256").update(branch).digest("hex").slice(0, 16);

/** These sort oldest first. */
export const formerBaseRef = (branch: string, at: number): string => `${FORMER_BASES}${at}-${markOf(branch)}`;

/** One with no mark is from a release in which a repository had a single base branch, and counts for any. */
export const isFormerBaseOf = (branch: string, ref: string): boolean =>
  ref.startsWith(FORMER_BASES) && (!ref.includes("-") || ref.endsWith(`-${markOf(branch)}`));
