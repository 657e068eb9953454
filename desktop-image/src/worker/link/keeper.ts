import type { ServerHttp2Stream } from "node:http2";
import { DeskEvent, MAX_SENTENCE, readLines } from "@deskhand/protocol/link";
import type { LinkState } from "../../shared/places.ts";
import { bounded } from "../../shared/plain-text.ts";
import { accept, chunksOf } from "../../shared/streams.ts";
import { deferred } from "../../shared/waiting.ts";

export type Emit = (event: DeskEvent) => void;

export interface LinkWatch {
  up(): Promise<void>;
  /** The returned function tells whether the link has been down at any time since. */
  watch(): () => boolean;
}

/** The worker's view of the keeper: where events go, and whether the link is up. */
export interface Keeper {
  emit: Emit;
  link: LinkWatch;
  serveEvents(stream: ServerHttp2Stream): Promise<void>;
}

const MAX_UNRECORDED_BYTES = 16 * 1024 * 1024;

export function createKeeper(): Keeper {
  const events = deferred<ServerHttp2Stream>();
  let linked = deferred();
  let isUp = false;
  let cuts = 0;

  function take({ up }: LinkState): void {
    if (up) linked.resolve();
    else if (isUp) {
      linked = deferred();
      cuts += 1;
    }
    isUp = up;
  }

  return {
    emit(given) {
      const event = withinBounds(given);
      // One line that the orchestrator cannot read would stand in the way of every later one.
      const { error } = DeskEvent.safeParse(event);
      if (error) return console.error(`A malformed ${event.type} event was dropped: ${error.message}`);
      const note = logLineOf(event);
      if (note) console.log(`${new Date().toISOString()} ${note.replace(/\s+/g, " ").slice(0, 500)}`);
      const line = `${JSON.stringify(event)}\n`;
      void events.promise.then((stream) => {
        // This happens only while the disk is full. What decides a task's course is still kept.
        const isExpendable = event.type === "text" || event.type === "tool";
        if (!isExpendable || stream.writableLength < MAX_UNRECORDED_BYTES) stream.write(line);
      });
    },

    link: {
      up: () => linked.promise,
      watch() {
        const [wasUp, cutsBefore] = [isUp, cuts];
        return () => !wasUp || cuts > cutsBefore;
      },
    },

    async serveEvents(stream) {
      accept(stream);
      events.resolve(stream);
      for await (const line of readLines(chunksOf(stream))) take(JSON.parse(line));
    },
  };
}

/** A notice or a reason may quote a program's output, of any length and with any bytes. */
function withinBounds(event: DeskEvent): DeskEvent {
  if (event.type === "notice") return { ...event, text: bounded(event.text, MAX_SENTENCE) };
  return "reason" in event && event.reason ? { ...event, reason: bounded(event.reason, MAX_SENTENCE) } : event;
}

/** The container's log is shown when a sandbox fails, so it tells what led up to that. */
function logLineOf(event: DeskEvent): string | undefined {
  switch (event.type) {
    case "progress":
      return event.step;
    case "ready":
      return "The desktop is ready";
    case "turn_started":
      return "A turn started";
    case "turn_ended":
      return `The turn ended: ${event.outcome}`;
    case "startup":
      return `The startup script: ${event.run.state}`;
    case "start_failed":
    case "crashed":
      return event.reason;
    default:
      return undefined;
  }
}
