import { type Author, FIRST_PERSON } from "@deskhand/protocol";
import type pg from "pg";
import { type Clock, createClock } from "../../base/clock.ts";
import type { Db } from "../../base/db/db.ts";
import { type Bus, createBus } from "../../base/events/bus.ts";
import { createTransact, type Transact } from "../../base/events/transact.ts";
import { createAuthor } from "../../base/installation/author.ts";
import type { Identity } from "../../base/installation/home.ts";
import { createJobs, type Jobs } from "../../base/jobs/jobs.ts";
import type { Log } from "../../base/log.ts";
import { createDrain, type Drain } from "../../base/routes/drain.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { createVault, type Vault } from "../../base/vault.ts";
import type { Runtime } from "../../host/runtime/runtime.ts";
import type { Feature } from "../../work/feature.ts";
import { openRoster, type Roster } from "../../work/people/roster.ts";
import { ensureQuickTasks } from "../../work/projects/built-in.ts";
import { createReporter, type Reporter } from "../../work/threads/reporter.ts";

export interface Foundations {
  settings: Settings;
  log: Log;
  db: Db;
  database: pg.PoolConfig;
  identity: Identity;
  runtime: Runtime;
  /** Where a person opens the pages, for a link that no request asks for. */
  pagesUrl: string;
}

/** What any part of the server may be given. */
export interface Ground extends Foundations {
  bus: Bus;
  transact: Transact;
  jobs: Jobs;
  clock: Clock;
  drain: Drain;
  vault: Vault;
  roster: Roster;
  reporter: Reporter;
  author(): Promise<Author>;
  /** Complete only once the server is put together. */
  parts: Feature[];
  add<Part extends Feature>(part: Part): Part;
}

export async function layGround(foundations: Foundations): Promise<Ground> {
  const { db, identity, settings } = foundations;
  const bus = createBus();
  const transact = createTransact(db, bus);
  const clock = createClock();
  const parts: Feature[] = [{ start: () => ensureQuickTasks(db, FIRST_PERSON), close: clock.close }];
  return {
    ...{ ...foundations, bus, transact, clock, parts },
    jobs: createJobs({ ...foundations, bus }),
    drain: createDrain(),
    vault: createVault(identity.key),
    roster: await openRoster(db, bus),
    reporter: createReporter(transact),
    author: await createAuthor(db, settings.home),
    add(part) {
      parts.push(part);
      return part;
    },
  };
}
