import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import type { NoticeLevel } from "@deskhand/protocol";
import { askGit, GitError, type GitOptions, runGit } from "./run-git.ts";

export type Notify = (level: NoticeLevel, text: string) => void;

/** A working tree, and where the orchestrator serves its repository. */
export interface Checkout {
  folder: string;
  url: string;
  at(folder: string, url: string): Checkout;
  git(args: string[], options?: GitOptions): Promise<string>;
  /** For a command that may fail without harm. */
  attempt(args: string[], options?: GitOptions): Promise<boolean>;
  ask(args: string[]): Promise<string | null>;
  /** Git's own folder, which for a submodule is elsewhere. */
  gitFolder(): Promise<string>;
  resolve(ref: string): Promise<string | null>;
  contains(commit: string, ancestor: string): Promise<boolean>;
  /** Null when `HEAD` is detached. */
  currentRef(): Promise<string | null>;
  /** The branch was once at this commit: if it lacks it now, the agent rewrote it. */
  onceHad(branch: string, commit: string): Promise<boolean>;
  /** A rebase, merge or the like has stopped half-way. */
  isMidway(): boolean;
}

const MIDWAY = ["rebase-merge", "rebase-apply", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG"];

export const localRef = (branch: string): string => `refs/heads/${branch}`;
export const originRef = (branch: string): string => `refs/remotes/origin/${branch}`;

export function openCheckout(folder: string, url: string, home: string): Checkout {
  // Without the ceiling, a folder that lost its `.git` would be taken for part of a repository above it.
  const env = { HOME: home, GIT_CEILING_DIRECTORIES: join(folder, "..") };
  const git: Checkout["git"] = (args, options) =>
    runGit(folder, args, { ...options, env: { ...env, ...options?.env } });
  const ask: Checkout["ask"] = (args) => askGit(folder, args, { env });
  return {
    folder,
    url,
    at: (other, otherUrl) => openCheckout(other, otherUrl, home),
    git,
    ask,
    async attempt(args, options) {
      try {
        await git(args, options);
        return true;
      } catch (error) {
        if (error instanceof GitError) return false;
        throw error;
      }
    },
    async gitFolder() {
      const own = join(folder, ".git");
      return statSync(own).isDirectory() ? own : (await git(["rev-parse", "--absolute-git-dir"])).slice(0, -1);
    },
    resolve: (ref) => ask(["rev-parse", "--quiet", "--verify", `${ref}^{commit}`]),
    contains: async (commit, ancestor) =>
      commit === ancestor || (await ask(["merge-base", "--is-ancestor", ancestor, commit])) !== null,
    currentRef: () => ask(["symbolic-ref", "--quiet", "HEAD"]),
    onceHad: async (branch, commit) =>
      (await git(["rev-list", "--walk-reflogs", localRef(branch), "--"])).includes(commit),
    isMidway: () => MIDWAY.some((name) => existsSync(join(folder, ".git", name))),
  };
}

/** What git said, short enough for a notice. */
export function saidBy(error: unknown): string {
  const text = error instanceof GitError ? error.stderr : String(error);
  const fromServer = /^remote: (.+)$/m.exec(text)?.[1];
  return (fromServer ?? text).replace(/\s+/g, " ").trim().slice(0, 1000);
}
