import { type ClientHttp2Stream, connect } from "node:http2";
import type { Duplex } from "node:stream";
import {
  type CallInput,
  type CallName,
  type CallOutput,
  calls,
  MAX_LINE_BYTES,
  readAhead,
  readAll,
  type StreamName,
  type StreamRequest,
  streamPath,
  streams,
} from "@deskhand/protocol/link";
import * as z from "zod";
import { UserError } from "../../base/errors.ts";
import { createRightOfWay } from "./right-of-way.ts";

/** One connection to a sandbox's `desk`. What comes over it is untrusted. */
export interface Link {
  /** Throws a `UserError` when `desk` refuses, and any other error when the outcome is unknown. */
  call<Name extends CallName>(name: Name, input: CallInput<Name>, timeoutMs?: number): Promise<CallOutput<Name>>;
  /** Bytes both ways. The caller may write at once; a refusal destroys the stream. */
  stream(...request: StreamRequest): Duplex;
  /** A person has just typed or pointed, so transfers give way for a moment. */
  favourScreen(): void;
  readonly closed: Promise<void>;
  close(): void;
}

const Refusal = z.object({ message: z.string().transform((text) => text.slice(0, 2000)) });

const WINDOW_BYTES = 1024 * 1024;
/** The most that a transfer can put ahead of the screen, once it gives way. */
const NARROW_WINDOW_BYTES = 128 * 1024;
const TRANSFERS = new Set<StreamName>(["connection", "port", "exec", "readFile", "bundleFolder"]);

export function openLink(carrier: Duplex): Link {
  const pipe = readAhead(carrier);
  const session = connect("http://desk", {
    createConnection: () => pipe,
    settings: { initialWindowSize: WINDOW_BYTES, enablePush: false },
    maxSessionMemory: 64,
  });
  session.once("connect", () => session.destroyed || session.setLocalWindowSize(16 * 1024 * 1024));

  const closed = new Promise<void>((resolve) => {
    // Every failure of the session or the pipe means the same thing: this link is over.
    for (const end of [session, pipe]) end.on("error", () => resolve()).on("close", () => resolve());
    session.on("goaway", () => resolve());
  });
  const close = () => {
    session.destroy();
    pipe.destroy();
  };
  void closed.then(close);

  const rightOfWay = createRightOfWay((claimed) => {
    if (!session.destroyed) session.settings({ initialWindowSize: claimed ? NARROW_WINDOW_BYTES : WINDOW_BYTES });
  });

  const request = (path: string, signal?: AbortSignal): ClientHttp2Stream =>
    session.request({ ":method": "POST", ":path": path }, { signal }).on("error", () => {});

  return {
    closed,
    close,
    favourScreen: rightOfWay.claim,
    stream(...wanted) {
      const stream = request(streamPath(...wanted));
      stream.once("response", ({ ":status": status }) => {
        if (status !== 200) stream.destroy(new Error(`The sandbox answered ${status} to ${streams[wanted[0]].path}`));
      });
      if (TRANSFERS.has(wanted[0])) rightOfWay.yieldTo(stream);
      return stream;
    },
    async call<Name extends CallName>(name: Name, input: CallInput<Name>, timeoutMs = 30_000) {
      const stream = request(`/calls/${name}`, AbortSignal.timeout(timeoutMs));
      let status: number | undefined;
      stream.once("response", (headers) => {
        status = headers[":status"];
      });
      stream.end(JSON.stringify(input));
      const body = await readAll(stream, MAX_LINE_BYTES);
      if (status === undefined) throw new Error("The link closed before the sandbox answered");
      const reply: unknown = JSON.parse(body.toString());
      if (status === 200) return calls[name].output.parse(reply) as CallOutput<Name>;
      const { message } = Refusal.parse(reply);
      // These two statuses mean that the part of `desk` that does the work could not be reached.
      throw status === 502 || status === 503 ? new Error(message) : new UserError("desk_refused", message);
    },
  };
}

export type LinkStatus =
  /** `silentMs` counts only time spent trying, so a suspended host or a stopped orchestrator adds none. */
  { kind: "down"; silentMs: number } | { kind: "outdated" } | { kind: "up"; attempt: number | null };
