import { once } from "node:events";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { RecorderState } from "@deskhand/protocol";
import { type RecorderOrder, ReportedState, readRecorder } from "@deskhand/protocol/link";
import type { Db } from "../../base/db/db.ts";
import { messageOf } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Log } from "../../base/log.ts";
import type { Caller } from "../../base/outward.ts";
import { findSettings } from "../../work/projects/queries.ts";
import type { Link } from "../../work/sandboxes/link.ts";
import { onServerClock } from "../../work/sandboxes/skew.ts";
import { findTask } from "../../work/tasks/queries.ts";
import type { SegmentStore } from "./store.ts";

/** The recorders of the sandboxes that are linked. */
export interface Recorders {
  /** Takes a sandbox's segments until the link ends. It never rejects, and never ends the link. */
  follow(link: Link, caller: Caller, ended: AbortSignal): Promise<void>;
  /** Null for a task that is not to be recorded, whatever is wrong with its recorder. */
  stateOf(taskId: string): RecorderState | null;
  /** Tells a project's sandboxes whether it records now. */
  instruct(projectId: string): Promise<void>;
  /** Has a new segment begun. */
  restart(taskId: string): Promise<void>;
}

interface Dependencies {
  db: Db;
  bus: Bus;
  log: Log;
  store: SegmentStore;
  /** Rejects when nothing should be stored just now. The sandbox then keeps its segments. */
  admit(bytes: number): Promise<void>;
}

interface Followed {
  taskId: string;
  projectId: string;
  isWanted: boolean;
  state: RecorderState | null;
  stream?: Duplex;
}

const GRACE_MS = 100;
const RETRY_MS = 10_000;
/** The pause after each segment, so that a sandbox that sends them without end cannot keep the server busy. */
const PACE_MS = 50;
const MAX_INDEX_BYTES = 8192;

const order = ({ stream }: Followed, word: RecorderOrder) => stream?.write(`${word}\n`);

export function createRecorders({ db, bus, log, store, admit }: Dependencies): Recorders {
  const followed = new Map<string, Followed>();

  async function instruct(recorder: Followed): Promise<void> {
    const [{ record }, { trial }] = await Promise.all([
      findSettings(db, recorder.projectId),
      findTask(db, recorder.taskId),
    ]);
    const wasWanted = recorder.isWanted;
    recorder.isWanted = record && !trial;
    order(recorder, recorder.isWanted ? "on" : "off");
    if (recorder.state && recorder.isWanted !== wasWanted) bus.publish({ type: "task", taskId: recorder.taskId });
  }

  async function receive(link: Link, caller: Caller, recorder: Followed, show: (state: Followed["state"]) => void) {
    const stream = link.stream("recording").once("response", (headers) => {
      if (headers[":status"] === 404) show("unsupported");
    });
    recorder.stream = stream;
    await instruct(recorder);
    let index: unknown;
    let refusals = 0;
    for await (const { kind, data } of readRecorder(stream)) {
      if (kind === "state") {
        const state = ReportedState.parse(data.toString());
        show(state === "idle" ? null : state);
      } else if (kind === "index") index = parseIndex(data);
      else {
        await admit(data.length);
        const isKept = await store.add(caller, index, data, (ms) => onServerClock(link, ms));
        if (!isKept && refusals++ === 0) log.info({ taskId: caller.taskId }, "A segment of a recording was refused");
        if (stream.writableNeedDrain) throw new Error("The recorder does not read its answers");
        order(recorder, "stored");
        await sleep(PACE_MS);
      }
    }
  }

  return {
    async follow(link, caller, ended) {
      const { taskId, projectId } = caller;
      const recorder: Followed = { taskId, projectId, isWanted: false, state: null };
      followed.set(taskId, recorder);
      function show(state: Followed["state"]): void {
        if (state === recorder.state) return;
        recorder.state = state;
        bus.publish({ type: "task", taskId });
      }
      const rest = (ms: number) => sleep(ms, undefined, { signal: ended }).catch(() => {});
      while (!ended.aborted) {
        await receive(link, caller, recorder, show).catch((error) =>
          log.info({ taskId, cause: messageOf(error) }, "A recorder's stream ended"),
        );
        recorder.stream?.destroy();
        // A stream ends a moment before its link is seen to, and that is no failure of the recorder's.
        await rest(GRACE_MS);
        if (ended.aborted) break;
        if (recorder.state === "unsupported") await once(ended, "abort");
        else show("failed");
        await rest(RETRY_MS);
      }
      if (followed.get(taskId) === recorder) followed.delete(taskId);
      show(null);
    },
    stateOf(taskId) {
      const recorder = followed.get(taskId);
      return recorder?.isWanted ? recorder.state : null;
    },
    async instruct(projectId) {
      await Promise.all([...followed.values()].filter((each) => each.projectId === projectId).map(instruct));
    },
    async restart(taskId) {
      const recorder = followed.get(taskId);
      if (!recorder) return;
      order(recorder, "off");
      await instruct(recorder);
    },
  };
}

function parseIndex(data: Buffer): unknown {
  try {
    return JSON.parse(data.toString("utf8", 0, MAX_INDEX_BYTES));
  } catch {
    return undefined;
  }
}
