import type { Author } from "@deskhand/protocol";
import { and, eq, type SQL } from "drizzle-orm";
import type { LRUCache } from "lru-cache";
import { UserError } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Transact } from "../../base/events/transact.ts";
import type { Log } from "../../base/log.ts";
import type { Settings } from "../../base/settings/settings.ts";
import type { ForgeClient, Pull } from "../../services/forges/clients/client.ts";
import type { Forges } from "../../services/forges/forges.ts";
import type { Git } from "../../services/git/context/git.ts";
import type { StagedTask } from "../../work/aggregate/lock.ts";
import { withStages } from "../../work/board/board.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import type { RepositoryRow } from "../../work/projects/tables.ts";
import type { TaskRepository } from "../../work/tasks/repositories.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import type { StandingNeeds } from "../approvals/standing.ts";
import type { Summarize } from "../summary/summarize.ts";
import { type PullKey, type PullRow, pullRequests } from "./tables.ts";

/** What the parts of this folder share. */
export interface Context extends StandingNeeds {
  bus: Bus;
  log: Log;
  transact: Transact;
  settings: Pick<Settings, "forgePollSeconds" | "forgeRounds">;
  git: Git;
  forges: Pick<Forges, "locate" | "ask" | "own">;
  workflow: Pick<Workflow, "show" | "assertMergeable" | "merged">;
  summarize: Summarize;
  author(): Promise<Author>;
  /** By pull request, a digest of all that its evidence was last written from. */
  evidenced: LRUCache<string, string>;
  closing: AbortSignal;
}

/** One pull request, with what it belongs to. */
export interface Subject {
  task: TaskRow;
  repository: TaskRepository;
  row: PullRow;
}

/** A pull request as its forge has just given it, and how to ask for more. */
export interface Reading {
  client: ForgeClient;
  path: string;
  pull: Pull;
}

export const isPull = ({ taskId, repositoryId }: PullKey): SQL | undefined =>
  and(eq(pullRequests.taskId, taskId), eq(pullRequests.repositoryId, repositoryId));

export function placeOf({ forges }: Context, repository: RepositoryRow): { forge: string; path: string } {
  const found = forges.locate(repository);
  if (found) return { forge: found.forge.name, path: found.path };
  throw offForge(repository, "Connect one in Settings → Forges.");
}

/** Why no forge is asked about a repository. */
export function offForge({ name, trusted }: RepositoryRow, remedy: string): UserError {
  if (trusted) return new UserError("forge_not_connected", `${name} is on no connected forge. ${remedy}`);
  const message = `${name} may not use a forge's shared token. Ask an administrator to trust it in Settings → Repositories.`;
  return new UserError("repository_not_trusted", message, { status: 403 });
}

/** Changes the row, and does whatever must happen with that or not at all. */
export function changePull(
  { transact }: Context,
  { task, row }: Subject,
  change: Partial<PullRow>,
  along?: (task: StagedTask) => Promise<void>,
): Promise<void> {
  return withStages(transact, task, async (locked) => {
    await locked.tx.update(pullRequests).set(change).where(isPull(row));
    await along?.(locked);
    locked.changed();
  });
}
