import { cut } from "@deskhand/protocol";
import { createPlaces } from "../../base/bounds.ts";
import type { Db } from "../../base/db/db.ts";
import { storable } from "../../base/db/text.ts";
import { messageOf, UserError } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Job } from "../../base/jobs/jobs.ts";
import { describeBytes } from "../../base/sizes.ts";
import type { Capacity } from "../../engine/capacity/capacity.ts";
import type { Edit, Environments } from "../../services/environments/environments.ts";
import type { Archive, EnvironmentRow } from "../../services/environments/tables.ts";
import { type BuildLog, createBuildLog } from "./build-log.ts";
import { type BuilderNeeds, runBuilder } from "./builder.ts";
import type { Recipe } from "./recipe.ts";

/** Runs the builds that rows want: one at a time for a project, and in no place that a task needs. */
export interface Builds {
  job: Job;
  /** Why a build that is wanted has not begun. */
  waitingOf(projectId: string): string | null;
  logOf(projectId: string): BuildLog | undefined;
  /** Ends a build that is under way, which is no failure. If its row still wants one, another begins. */
  stop(projectId: string, why: string, unless?: (recipe: Recipe) => boolean): Promise<void>;
  close(): void;
}

export interface BuildsNeeds extends BuilderNeeds {
  db: Db;
  bus: Bus;
  capacity: Pick<Capacity, "borrow">;
  environments: Environments;
}

interface Attempt {
  log: BuildLog;
  ending: AbortController;
  recipe: Promise<Recipe>;
}

class Stopped extends Error {}

const MAX_AT_ONCE = 2;
const LOOK_AGAIN_MS = { person: 1000, deskhand: 5000 };

export function createBuilds(needs: BuildsNeeds, recipeOf: (projectId: string) => Promise<Recipe>): Builds {
  const { db, bus, capacity, environments, settings } = needs;
  const { archives } = environments;
  const attempts = new Map<string, Attempt>();
  const waiting = new Map<string, string>();
  const takePlace = createPlaces(MAX_AT_ONCE);
  let closed = false;

  function setWaiting(projectId: string, why: string | undefined): void {
    if (waiting.get(projectId) === why) return;
    if (why) waiting.set(projectId, why);
    else waiting.delete(projectId);
    bus.publish({ type: "changed", topic: "environment", id: projectId });
  }

  /** The log is stored first, so that whoever sees the end can read all of it. */
  async function conclude(
    projectId: string,
    { log, ending }: Attempt,
    last: string,
    edit: (row: EnvironmentRow) => Edit,
  ) {
    log.say(last);
    await log.store();
    await environments.change(projectId, (row) => {
      if (ending.signal.reason instanceof Stopped) throw ending.signal.reason;
      if (!row.wantedBy) throw new Stopped("The build is no longer wanted.");
      return { ...edit(row), wantedBy: null };
    });
    attempts.delete(projectId);
  }

  async function build(attempt: Attempt, recipe: Recipe): Promise<void> {
    const { projectId, source, inputs, key } = recipe;
    const { log, ending } = attempt;
    const keep = (archive: Archive) =>
      conclude(projectId, attempt, `The environment is ready: ${describeBytes(archive.bytes)}.`, (row) => {
        const replaces = row.built?.inputs.place === inputs.place ? row.built.id : null;
        const built = { ...archive, at: Date.now(), source, inputs, replaces };
        return { built, failure: null, ...(row.wantedBy === "person" && { usedAt: new Date(built.at) }) };
      });
    const late = `The build took more than ${settings.buildMinutes} minutes. See whether the script waits for something, or raise DESKHAND_BUILD_MINUTES.`;
    const deadline = setTimeout(() => ending.abort(new UserError("late", late)), settings.buildMinutes * 60_000);
    try {
      await runBuilder(needs, { recipe, log, signal: ending.signal, keep });
    } catch (thrown) {
      const error: unknown = ending.signal.reason ?? thrown;
      if (error instanceof Stopped) throw error;
      const text = error instanceof UserError ? error.message : `The build could not be finished: ${messageOf(error)}.`;
      const reason = storable(cut(text, 2000));
      await conclude(projectId, attempt, reason, ({ failure }) => ({
        failure: { at: Date.now(), reason, key, count: failure?.key === key ? failure.count + 1 : 1 },
      }));
    } finally {
      clearTimeout(deadline);
    }
  }

  async function begin(projectId: string, ending: AbortController): Promise<void> {
    const attempt: Attempt = { log: createBuildLog(db, projectId), ending, recipe: recipeOf(projectId) };
    attempts.set(projectId, attempt);
    setWaiting(projectId, undefined);
    try {
      const recipe = await attempt.recipe;
      if (recipe.source !== "none") await build(attempt, recipe);
    } catch (error) {
      if (closed || !(await environments.find(projectId))) return;
      if (!(error instanceof Stopped)) throw error;
      attempt.log.say(error.message);
      await attempt.log.store();
    } finally {
      attempts.delete(projectId);
    }
  }

  /** Returns why it must wait, if it must. */
  async function beginIfRoom(projectId: string, wantedBy: "person" | "deskhand"): Promise<string | undefined> {
    const ending = new AbortController();
    const short = await archives.noSpace();
    if (short && wantedBy === "deskhand") return short;
    if (short) {
      ending.abort(new UserError("no_space", short));
      return void (await begin(projectId, ending));
    }
    // A builder that fills the disk would fill it again, so that is a failure and no reason to begin anew.
    const giveWay = async () => {
      const short = await archives.noSpace().catch(() => null);
      ending.abort(
        short ? new UserError("no_space", short) : new Stopped("A task needed the room. The build will begin again."),
      );
    };
    const release = takePlace("all");
    if (!release) return "Waiting for other projects' builds.";
    try {
      const loan = await capacity.borrow("builder", giveWay, { insist: wantedBy === "person" });
      if (!loan) return "Waiting for room: tasks come first.";
      await begin(projectId, ending).finally(loan.release);
    } finally {
      release();
    }
  }

  return {
    job: {
      name: "environment-build",
      async run(projectId) {
        const wantedBy = (await environments.find(projectId))?.wantedBy;
        if (!wantedBy || closed) return void waiting.delete(projectId);
        const why = await beginIfRoom(projectId, wantedBy);
        if (why) setWaiting(projectId, why);
        return LOOK_AGAIN_MS[wantedBy];
      },
    },
    waitingOf: (projectId) => waiting.get(projectId) ?? null,
    logOf: (projectId) => attempts.get(projectId)?.log,
    async stop(projectId, why, unless = () => false) {
      const attempt = attempts.get(projectId);
      if (attempt && !(await attempt.recipe.then(unless, () => false))) attempt.ending.abort(new Stopped(why));
    },
    close() {
      closed = true;
      for (const { ending } of attempts.values()) ending.abort(new Stopped("The server stopped."));
    },
  };
}
