import type { Author } from "@deskhand/protocol";
import type { Db } from "../../../base/db/db.ts";
import type { Bus } from "../../../base/events/bus.ts";
import type { Log } from "../../../base/log.ts";
import type { RepositoryRow } from "../../../work/projects/tables.ts";
import type { Reporter } from "../../../work/threads/reporter.ts";
import type { Mirror } from "../core/mirror.ts";
import type { BranchRow } from "../core/tables.ts";
import type { Remote, Scratch, Upstream } from "../upstream/upstream.ts";
import type { Web } from "../upstream/web.ts";

/** What the parts of this concept share. */
export interface Context extends Scratch {
  db: Db;
  bus: Bus;
  log: Log;
  reporter: Reporter;
  author(): Promise<Author>;
  /** Whether there is more than one person. */
  isTeam?(): boolean;
  /** Why a task may no longer push to the branch that it continues, or null. */
  whyNotContinued?(branch: BranchRow, repository: RepositoryRow): Promise<string | null>;
  upstream: Upstream;
  web: Web;
  mirror(repositoryId: string): Mirror;
  remoteOf(repository: RepositoryRow): Remote;
  /** Work that nobody waits for, except `close`. A failure is logged. */
  background(what: string, work: Promise<unknown>): void;
}
