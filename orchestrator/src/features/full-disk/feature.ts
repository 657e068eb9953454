import type { Need } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import type { Bus } from "../../base/events/bus.ts";
import { isFull } from "../../base/installation/disk.ts";
import type { Log } from "../../base/log.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { restlessTasks } from "../../engine/reconciler/sweep.ts";
import type { Feature } from "../../work/feature.ts";

interface Dependencies {
  db: Db;
  bus: Bus;
  log: Log;
  settings: Pick<Settings, "home">;
}

const LOOK_MS = 1000;
const NEED: Need = {
  kind: "failure",
  text: "The server's disk is full, so nothing can be recorded. The work is safe in its sandbox, and goes on once you free some space.",
};

/** Tells of a full data folder without writing anything. That is also why it has a timer: a job is a row in Postgres. */
export function fullDisk({ db, bus, log, settings: { home } }: Dependencies): Feature {
  let full = false;
  let timer: NodeJS.Timeout | undefined;

  async function look(): Promise<void> {
    const now = await isFull(home);
    if (now === full) return;
    full = now;
    if (full) log.error({ home }, "The data folder's disk is full");
    for (const taskId of await restlessTasks(db)) bus.publish({ type: "task", taskId });
  }

  return {
    urgentNeed: ({ settled }) => (full && !settled ? NEED : undefined),
    async start() {
      const warn = (err: unknown) => log.warn({ err }, "The pages could not be told how full the disk is");
      timer = setInterval(() => look().catch(warn), LOOK_MS).unref();
    },
    close: () => clearInterval(timer),
  };
}
