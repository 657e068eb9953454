import * as z from "zod";
import { OutwardService } from "./ports.ts";

/**
 * Streams that the orchestrator opens on the link. Each is a POST, and `desk` sends its status at once.
 * The orchestrator is the only HTTP/2 client, so a sandbox's own connections are announced and then fetched.
 *
 * `input` goes in the query, or in place of the path's `:id`. It is read by `String` and `Number`, since the keeper
 * is bundled without Zod. A sandbox stays awake across an upgrade, so no path or name here may change.
 */
export const streams = {
  /** `JournalLine`s after that number, replayed and then live. Another journal's id replays all. */
  journal: { by: "keeper", path: "/journal", input: { id: String, after: Number } },
  /** An `Announcement` line for each connection that waits on an outward port. */
  outward: { by: "keeper", path: "/outward", input: {} },
  /** The bytes of an announced connection, both ways. */
  connection: { by: "keeper", path: "/outward/:id", input: { id: Number } },
  /** The VNC server's bytes, both ways. */
  screen: { by: "keeper", path: "/screen", input: {} },
  /** A connection to a port on the sandbox's loopback, both ways. Open only one that `ports` has listed. */
  port: { by: "keeper", path: "/port", input: { port: Number } },
  /** A skill's script: a `ScriptRun` line in, and a command's frames out. */
  script: { by: "keeper", path: "/script", input: {} },
  /** One PNG of the desktop. */
  screenshot: { by: "worker", path: "/screenshot", input: {} },
  /** Frames, both ways. Closing the stream ends the command. */
  exec: { by: "worker", path: "/exec", input: {} },
  /** A person has control while it is open: `ControlRequest` lines in, and `ControlReport` lines out. */
  control: { by: "worker", path: "/control", input: {} },
  /** `RecorderOrder` lines in, and the frames of `recording.ts` out. */
  recording: { by: "worker", path: "/recording", input: {} },
  /** The terminal socket's bytes, both ways, of that person's shell. Release 0.1.0 has one shell, whoever is named. */
  terminal: { by: "worker", path: "/terminal", input: { person: String } },
  /** Those bytes of a file. */
  readFile: { by: "worker", path: "/files/read", input: { path: String, start: Number, length: Number } },
  /** A bundle of all below a folder. */
  bundleFolder: { by: "worker", path: "/files/bundle", input: { path: String } },
  /** `WatchRequest` lines in, and `WatchEvent` lines out. */
  watchFiles: { by: "worker", path: "/files/watch", input: {} },
  /** In a builder, after `ground`: a `SetupRequest` line in, and `SetupReport` lines out. Closing it ends the script. */
  setup: { by: "worker", path: "/setup", input: {} },
  /** As `setup`, with a `CheckRequest`, in a sandbox for checks. */
  check: { by: "worker", path: "/check", input: {} },
  /** In a builder, after a good `setup`: the environment's archive. One that is cut short ends with an error. */
  environment: { by: "worker", path: "/environment", input: {} },
} as const;

type Streams = typeof streams;
type Values<Readers> = { [Key in keyof Readers]: Readers[Key] extends NumberConstructor ? number : string };

export type StreamName = keyof Streams;
export type StreamInput<Name extends StreamName> = Values<Streams[Name]["input"]>;
/** A stream's name, and its input if it takes any. */
export type StreamRequest = {
  [Name in StreamName]: keyof StreamInput<Name> extends never ? [name: Name] : [name: Name, input: StreamInput<Name>];
}[StreamName];
/** One handler for each stream that the keeper, or the worker, serves. */
export type StreamHandlers<By, Stream> = {
  [Name in StreamName as Streams[Name]["by"] extends By ? Name : never]: (
    stream: Stream,
    input: StreamInput<Name>,
  ) => unknown;
};

export function streamPath(...[name, input]: StreamRequest): string {
  const { path } = streams[name];
  const query = new URLSearchParams(
    Object.entries(input ?? {}).map(([key, value]): [string, string] => [key, `${value}`]),
  );
  if (path.endsWith(":id")) return path.replace(":id", query.get("id") ?? "");
  return query.size > 0 ? `${path}?${query}` : path;
}

/** The handler of the stream at an address, bound to its input. Undefined if it is none of these. */
export function handlerFor<Stream>(
  handlers: { [Name in StreamName]?: (stream: Stream, input: StreamInput<Name>) => unknown },
  { pathname, searchParams }: URL,
): ((stream: Stream) => unknown) | undefined {
  const id = /\d+$/.exec(pathname)?.[0];
  const [name, found] =
    Object.entries(streams).find(([, { path }]) => path.replace(":id", id ?? "") === pathname) ?? [];
  const readers: Record<string, (text: string) => unknown> = found?.input ?? {};
  const values = Object.entries(readers).map(([key, read]) => [key, read(id ?? searchParams.get(key) ?? "")]);
  const handler = handlers[name as StreamName];
  return handler && ((stream) => handler(stream, Object.fromEntries(values)));
}

// Marked pure so that the keeper, which needs only the constants, is bundled without Zod.
export const Announcement = /* @__PURE__ */ (() => z.object({ id: z.int().min(0), service: OutwardService }))();
export type Announcement = z.infer<typeof Announcement>;

/** The longest line of JSON that either side accepts. */
export const MAX_LINE_BYTES = 4 * 1024 * 1024;
