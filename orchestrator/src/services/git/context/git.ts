import type { Credential, Push } from "@deskhand/protocol";
import type { Job } from "../../../base/jobs/jobs.ts";
import type { Caller, OutwardHandler, ProjectCaller } from "../../../base/outward.ts";
import type { RepositoryRow } from "../../../work/projects/tables.ts";
import type { GitStream, RunOptions, StreamOptions } from "../core/run.ts";
import type { PushResult } from "../upstream/failures.ts";

export { SPECS_BRANCH, SPECS_REF, servedRef, upstreamRef, workRef } from "../core/refs.ts";
export { GitError, type GitStream, type RunOptions, type StreamOptions } from "../core/run.ts";
export { parseRepositoryUrl, type RepositoryUrl } from "../upstream/url.ts";

export interface SpecsChange {
  /** By path from the branch's root. Null deletes. A `.sh` file is made executable. */
  files: Record<string, string | null>;
  message: string;
  /** Sees the branch's head, freshly fetched, and throws to refuse. It may read, but not fetch or push. */
  check?: (head: string | null) => void | Promise<void>;
  /** With a task, a commit that upstream does not take is kept as one of that task's pushes, instead of failing. */
  taskId?: string;
}

export interface Git {
  /** Mirrors a repository before its row exists. A failure is a `UserError`, and leaves nothing behind. */
  attach(input: {
    id: string;
    url: string;
    trusted?: boolean;
    credential?: Credential | undefined;
    baseBranch?: string | undefined;
  }): Promise<{ url: string; baseBranch: string }>;
  /** Tries a change of credential (null for none) or base branch upstream, and fetches a new base. Throws a `UserError`. */
  verify(
    repository: RepositoryRow,
    change: { credential?: Credential | null | undefined; baseBranch?: string | undefined },
  ): Promise<void>;
  detach(id: string): Promise<void>;

  /** Fetches the project's repositories, unless a fetch began after `since`. A failure goes to their `problem`. */
  refresh(projectId: string, options?: { since?: Date }): Promise<void>;
  /** Among plan folders and working branches; 0 with none. */
  highestTaskNumber(projectId: string): Promise<number>;
  /** Upstream's, by the mirrors, in all of the project's repositories. */
  branchesOf(projectId: string): Promise<string[]>;
  /** True only if each upstream has granted the project the plain names, which it does for one project alone. */
  claimNames(projectId: string): Promise<boolean>;

  /** The branch that a task asks for as its base, by the mirror. One that it cannot have is a `UserError`. */
  findBase(repository: RepositoryRow, asked: string): Promise<string>;
  /** The branch that upstream's HEAD names. It asks upstream, and throws a `UserError` if it cannot. */
  defaultBranchOf(repository: RepositoryRow): Promise<string | null>;
  /** By their addresses, or else because upstream has the very same branches at both. */
  isSameRepository(one: RepositoryRow, other: RepositoryRow): Promise<boolean>;
  /** Whether the base branch was deleted upstream before the working branch could begin from it. */
  hasLostBase(repository: RepositoryRow, branch: string): Promise<boolean>;
  /** Whether its base branch is gone upstream, and `to` holds all that it held. */
  wasRenamed(repository: RepositoryRow, to: string): Promise<boolean>;

  mirrorPath(repositoryId: string): string;
  /** Standard output, untrimmed. Any exit status but 0 is a `GitError`. */
  run(folder: string, args: string[], options?: RunOptions): Promise<string>;
  /** For bytes, and for input or output of any size. */
  stream(folder: string, args: string[], options?: StreamOptions): GitStream;
  /** The commit that a ref names in the mirror, or null. */
  resolve(repository: Pick<RepositoryRow, "id">, commitOrRef: string): Promise<string | null>;
  /** Null when the commit, or a regular file at that path, is missing. Over 8 MB is a `UserError`. */
  readFile(repository: Pick<RepositoryRow, "id">, commitOrRef: string, path: string): Promise<string | null>;
  /** Where a commit left the base branch, even one since force-pushed. Null when they share no history. */
  forkPoint(repository: Pick<RepositoryRow, "id" | "baseBranch">, commit: string): Promise<string | null>;
  /** The newest commit that a task pushed to its working branch, and the newest that someone else pushed upstream. */
  headsOf(key: {
    taskId: string;
    repositoryId: string;
    name: string;
  }): Promise<Record<"own" | "theirs", string | null>>;

  /** Commits to `helix-specs` and pushes. Returns the new head, which is the old one if nothing changed. */
  commitSpecs(repository: RepositoryRow, change: SpecsChange): Promise<string>;
  /** Fast-forwards or creates a branch upstream, at a commit that is in the mirror. */
  pushUpstream(repository: RepositoryRow, commit: string, branch: string): Promise<PushResult>;
  /** Deletes a branch upstream, but only if it is at this commit. */
  deleteUpstream(repository: RepositoryRow, branch: string, commit: string): Promise<PushResult>;
  /** Serves what `recordReplacement` wrote, and sends it upstream. */
  publish(repository: RepositoryRow): Promise<void>;

  /** What sandboxes clone from and push to. One with no task can only clone and fetch. */
  outward: OutwardHandler<Caller | ProjectCaller>;
  /** A task with nothing outstanding has no entry. */
  pushesOf(taskIds: string[]): Promise<Map<string, Push[]>>;
  retryPushes(which: { taskId: string } | { repositoryId: string }): Promise<void>;

  /** Clears what a killed orchestrator left. */
  start(): Promise<void>;
  /** Fetching, repacking and pushing. */
  jobs: Job[];
  close(): Promise<void>;
}
