import type { Db } from "../../base/db/db.ts";
import { DAY_MS, HOUR_MS } from "../../base/durations.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Transact } from "../../base/events/transact.ts";
import { freeMb } from "../../base/installation/disk.ts";
import { changedProject, type Job, type Jobs } from "../../base/jobs/jobs.ts";
import type { Log } from "../../base/log.ts";
import type { Settings } from "../../base/settings/settings.ts";
import type { Videos } from "../../services/storage/videos.ts";
import type { Feature } from "../../work/feature.ts";
import { createRecorders } from "./recorders.ts";
import { recordingRoutes } from "./routes.ts";
import { createSegmentStore } from "./store.ts";
import { MIN_SEGMENT_BYTES, trim } from "./trim.ts";

interface Dependencies {
  db: Db;
  transact: Transact;
  bus: Bus;
  log: Log;
  jobs: Pick<Jobs, "wake">;
  settings: Pick<Settings, "recordings" | "home" | "bucket" | "minFreeMb">;
  videos: Videos;
}

/** The quotas are looked at each time that this share of the smaller one has arrived. */
const TRIM_SHARE = 0.02;

export function recordings(dependencies: Dependencies): Feature {
  const { db, jobs, settings, videos } = dependencies;
  const store = createSegmentStore(dependencies);
  const trimming: Job = {
    name: "trim-recordings",
    everyMs: HOUR_MS,
    atStart: true,
    run: () => trim(db, store, settings),
  };
  const trimAfterBytes = TRIM_SHARE * Math.min(settings.recordings.taskMb, settings.recordings.totalMb) * 2 ** 20;
  let arrivedBytes = 0;

  async function admit(bytes: number): Promise<void> {
    if (!settings.bucket && (await freeMb(settings.home)) < settings.minFreeMb)
      throw new Error("The disk is nearly full");
    arrivedBytes += Math.max(bytes, MIN_SEGMENT_BYTES);
    if (arrivedBytes < trimAfterBytes) return;
    arrivedBytes = 0;
    jobs.wake(trimming);
  }

  async function sweep(): Promise<void> {
    for (const taskId of await videos.tasks()) await store.tidy(taskId);
  }

  const recorders = createRecorders({ ...dependencies, store, admit });
  return {
    routes: recordingRoutes({ db, videos, store, recorders }),
    jobs: [
      trimming,
      { name: "sweep-recordings", everyMs: DAY_MS, atStart: true, run: sweep },
      { name: "instruct-recorders", wakesOn: changedProject, run: recorders.instruct },
    ],
    linked: recorders.follow,
    viewFields: (taskId) => ({ recording: recorders.stateOf(taskId) }),
    forget: store.tidy,
  };
}
