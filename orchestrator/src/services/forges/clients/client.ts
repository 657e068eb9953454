import type { Check, ForgeRepository } from "@deskhand/protocol";
import type { Activity } from "./activity.ts";
import type { Transport } from "./transport.ts";

export interface Pull {
  number: number;
  url: string;
  state: "open" | "merged" | "closed";
  head: string;
  /** The branch that it is from. Null if that is in a fork. */
  branch: string | null;
  /** The branch that it is for, which can be changed on the forge. */
  base: string;
  description: string;
  mergeCommit: string | null;
  /** Forges also say this of a draft, or while they are still working it out. The mirror decides. */
  mayConflict: boolean;
}

export interface ForgeCheck extends Check {
  /** Fetches the end of its log, where the forge has one. */
  log?: () => Promise<string | null>;
}

export interface Person {
  id: number;
  login: string;
}

export interface Remark {
  /** Unique within a pull request. */
  id: string;
  author: Person;
  text: string;
  place?: { path: string; line: number | null };
}

export interface Discussion {
  /** Without approvals, which ask for nothing. */
  remarks: Remark[];
  /** Oldest first. A person's last one stands, and `none` withdraws theirs. */
  verdicts: { author: Person; verdict: "approved" | "changes_requested" | "none" }[];
}

export interface NewPull {
  branch: string;
  base: string;
  title: string;
  description: string;
}

/** What Deskhand needs of a forge. `path` is a repository's, such as `team/shop`. A failure is a `ForgeError`. */
export interface ForgeClient {
  account(): Promise<string>;
  repositories(): Promise<{ repositories: Omit<ForgeRepository, "url">[]; more: boolean; warning?: string }>;
  issue(path: string, number: number): Promise<{ title: string; text: string; author: string; open: boolean }>;
  /** Those from a branch of the repository itself, whatever their state. */
  pullsFrom(path: string, branch: string): Promise<Pull[]>;
  isProtected(path: string, branch: string): Promise<boolean>;
  createPull(path: string, pull: NewPull): Promise<Pull>;
  /** Changes the branch that it is for. */
  retarget(path: string, number: number, base: string): Promise<void>;
  /** Replaces its description. */
  describe(path: string, number: number, description: string): Promise<void>;
  pull(path: string, number: number): Promise<Pull>;
  checks(path: string, pull: Pull): Promise<ForgeCheck[]>;
  discussion(path: string, number: number): Promise<Discussion>;
  /** Null when the forge will not tell this token. */
  canWrite(path: string, person: Person): Promise<boolean | null>;
  activity: Activity;
}

export type CreateClient = (forge: { url: string; token: string }, transport: Transport) => ForgeClient;

/** No list is read further than this. */
export const MAX_ITEMS = 1000;

/** Stands for the checks past a bound, which may not be taken to have passed. */
export const unread = ({ url }: Pull): ForgeCheck => ({
  name: "Further checks",
  state: "pending",
  summary: "There are more than Deskhand reads.",
  url,
  stalled: true,
});

/** A link that a page may show. Whoever reports a check chooses it. */
export function webUrl(address: string | null | undefined, base: string): string | null {
  const url = address ? URL.parse(address, base) : null;
  return url && /^https?:$/.test(url.protocol) && url.href.length <= 2000 ? url.href : null;
}
