import { EventEmitter, once } from "node:events";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { type DeskEvent, encodeState, RecorderOrder, type ReportedState, readLines } from "@deskhand/protocol/link";
import { ignore, logFailure } from "../../shared/failures.ts";
import { chunksOf } from "../../shared/streams.ts";
import { poll } from "../../shared/waiting.ts";
import type { Frame } from "./flv.ts";
import { createCutter } from "./segments.ts";
import type { Spool } from "./spool.ts";

/** Records the desktop during turns. Nothing waits on it but a sandbox's last save, and nothing that it does throws. */
export interface Recorder {
  /** Told of the turns' events. */
  follow(event: DeskEvent): void;
  /** Records nothing more until the work has ended. */
  pauseFor<Result>(work: () => Promise<Result>): Promise<Result>;
  /** Takes the server's orders, and sends it the segments. */
  serve(stream: Duplex): Promise<void>;
  /** Ends the recording, and waits a little for the server to store it. It waits for nothing that has failed. */
  finish(): Promise<void>;
}

/** The desktop may draw a turn's last output this long after the turn's end. */
const TAIL_MS = 1000;
const FINISH_MS = 5000;
const MAX_DELAY_MS = 60_000;

export function createRecorder(spool: Spool, capture: (signal: AbortSignal) => AsyncIterable<Frame>): Recorder {
  const reports = new EventEmitter();
  let state: ReportedState = "idle";
  let enabled = false;
  let pauses = 0;
  /** A frame from this time or later is still needed: infinity in a turn, and null when none is. */
  let until: number | null = null;
  let running: AbortController | undefined;
  let failures = 0;
  let servers = 0;

  const inTurn = () => until === Number.POSITIVE_INFINITY;

  function report(next: ReportedState): void {
    if (next !== state) reports.emit("state", next);
    state = next;
  }

  async function record(signal: AbortSignal): Promise<void> {
    const cutter = createCutter(spool);
    try {
      for await (const frame of capture(signal)) {
        await cutter.add(frame);
        if (signal.aborted) return;
        report("recording");
        if (!frame.isKey) failures = 0;
        if (until !== null && frame.at < until) continue;
        until = null;
        return;
      }
    } finally {
      await cutter.close(pauses > 0);
    }
  }

  async function recordOrRest(signal: AbortSignal): Promise<void> {
    try {
      await record(signal);
    } catch (error) {
      logFailure("The recorder failed")(error);
      report("failed");
      await sleep(Math.min(1000 * 2 ** failures++, MAX_DELAY_MS), undefined, { signal }).catch(ignore);
      if (!inTurn()) until = null;
    }
  }

  /** Starts or stops the capture, to match what is wanted now. */
  function adjust(): void {
    const isAllowed = enabled && pauses === 0;
    if (!isAllowed && !inTurn()) until = null;
    if (!isAllowed || until === null) {
      running?.abort();
      report(enabled && inTurn() ? "paused" : "idle");
    } else if (!running) {
      running = new AbortController();
      void recordOrRest(running.signal).then(() => {
        running = undefined;
        adjust();
      });
    }
  }

  function endAfter(ms: number): void {
    if (inTurn()) until = Date.now() + ms;
    adjust();
  }

  return {
    follow({ type }) {
      if (type === "turn_ended") endAfter(TAIL_MS);
      if (type !== "turn_started") return;
      until = Number.POSITIVE_INFINITY;
      adjust();
    },

    async pauseFor(work) {
      pauses += 1;
      adjust();
      try {
        return await work();
      } finally {
        pauses -= 1;
        adjust();
      }
    },

    async serve(stream) {
      const closed = new AbortController();
      const answers = new EventEmitter();
      const tell = (next: ReportedState) => stream.write(encodeState(next));
      async function deliver(segment: Buffer): Promise<void> {
        stream.write(segment);
        await once(answers, "stored", { signal: closed.signal });
      }
      tell(state);
      reports.on("state", tell);
      servers += 1;
      spool.drain(deliver, closed.signal).catch(() => stream.destroy());
      try {
        for await (const line of readLines(chunksOf(stream))) {
          const order = RecorderOrder.parse(line);
          if (order === "stored") answers.emit(order);
          else enabled = order === "on";
          adjust();
        }
      } finally {
        servers -= 1;
        reports.off("state", tell);
        closed.abort();
      }
    },

    async finish() {
      endAfter(0);
      const isDone = async () => (!running || state === "failed") && (servers === 0 || (await spool.isEmpty()));
      await poll(isDone, { everyMs: 50, forMs: FINISH_MS });
    },
  };
}
