import * as z from "zod";

/** A `tile` gets a little over two updates a second, compressed harder. */
export const Pace = z.enum(["full", "tile"]);
export type Pace = z.infer<typeof Pace>;

/** Sent as JSON text on the screen socket, at any time. Input passes only while `key` is the present grant's. */
export const ViewerSettings = z.object({ pace: Pace.optional(), key: z.string().max(100).nullable().optional() });
export type ViewerSettings = z.infer<typeof ViewerSettings>;

/** The first text on the control socket, once control is held. */
export const ControlGrant = z.object({ key: z.string() });
export type ControlGrant = z.infer<typeof ControlGrant>;

/** Pauses the agent, or lets it go on. `Task.control` shows when that has happened. */
export const ControlRequest = z.object({ paused: z.boolean() });
export type ControlRequest = z.infer<typeof ControlRequest>;

export const MAX_CHANGED_FILES = 100;

/** What `desk` answers on its control stream. `mixed`: the agent worked meanwhile, so a change may be its own. */
export const ControlReport = z.discriminatedUnion("type", [
  z.object({ type: z.literal("held"), paused: z.boolean() }),
  z.object({
    type: z.literal("released"),
    files: z
      .array(z.object({ path: z.string().max(4096), change: z.enum(["added", "changed", "deleted"]) }))
      .max(MAX_CHANGED_FILES),
    more: z.int().min(0),
    mixed: z.boolean(),
  }),
]);
export type ControlReport = z.infer<typeof ControlReport>;

const Cells = z.int().min(1).max(1000);

/** Lines of JSON on the terminal socket. `shown` counts bytes drawn since the last one: output waits for it. */
export const TerminalRequest = z.discriminatedUnion("type", [
  z.object({ type: z.literal("input"), text: z.string().max(4_000_000) }),
  z.object({ type: z.literal("size"), columns: Cells, rows: Cells }),
  z.object({ type: z.literal("shown"), bytes: z.int().min(0) }),
]);
export type TerminalRequest = z.infer<typeof TerminalRequest>;

/** Ends the replay of earlier output on the terminal socket. It is an escape sequence that draws nothing. */
export const END_OF_REPLAY = { code: 7780, sequence: "\x1b]7780;\x07" };
