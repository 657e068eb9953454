export const SPECS_BRANCH = "helix-specs";

/** A branch as upstream had it when last seen. */
export const upstreamRef = (branch: string): string => `refs/upstream/${branch}`;

/** The newest commit of a task's working branch, upstream yet or not. Missing until the task has pushed. */
export const workRef = (branch: string): string => `refs/work/${branch}`;

/** A branch as sandboxes see it: upstream's, with the pushes that are on their way there. */
export const servedRef = (branch: string): string => `refs/heads/${branch}`;

/** Where to read plans and the startup script. */
export const SPECS_REF = servedRef(SPECS_BRANCH);

/** Holds the heads that the base branch had before it was force-pushed. */
export const FORMER_BASES = "refs/former/";
