import * as z from "zod";
import { Attachments, ThreadFile } from "./files.ts";
import { AskedHost } from "./network.ts";
import { Person } from "./roles.ts";
import { may, route, Timestamp } from "./route.ts";
import { MessageText } from "./tasks.ts";

export const MAX_TOOL_OUTPUT = 32_000;
export const MAX_DIFF_SIDE = 64_000;

export const ToolCall = z.object({
  title: z.string().max(4000).describe("For a command, the command itself"),
  kind: z.enum(["execute", "edit", "read", "search", "fetch", "other"]),
  status: z.enum(["running", "completed", "failed", "interrupted"]),
  diffs: z
    .array(
      z.object({
        path: z.string().max(4096),
        before: z.string().max(MAX_DIFF_SIDE).nullable(),
        after: z.string().max(MAX_DIFF_SIDE),
      }),
    )
    .max(4),
});
export type ToolCall = z.infer<typeof ToolCall>;

export const NoticeLevel = z.enum(["info", "warning", "error"]);
export type NoticeLevel = z.infer<typeof NoticeLevel>;

/** `redirect` ends the turn under way, or answers its question. `queue` waits for the turn to end. */
export const MessageMode = z.enum(["redirect", "queue"]);
export type MessageMode = z.infer<typeof MessageMode>;

/** `withdrawn`: its turn was interrupted, or failed, before the agent was handed it. */
export const Delivery = z.enum(["pending", "delivered", "withdrawn"]);
export type Delivery = z.infer<typeof Delivery>;

/** `allow_turn` also allows every other command until the turn ends. */
export const PermissionDecision = z.enum(["allow", "allow_turn", "deny"]);
export type PermissionDecision = z.infer<typeof PermissionDecision>;

const common = {
  seq: z.int().describe("Its place in the thread"),
  revision: z.int().describe("Rises each time the entry changes"),
  text: z.string(),
  createdAt: Timestamp,
  abandoned: z.boolean().optional().describe("The task was rewound to before it"),
};

export const Entry = z.discriminatedUnion("kind", [
  z.object({
    ...common,
    kind: z.literal("message"),
    author: z.enum(["person", "deskhand"]),
    by: Person.optional().describe("Which person, by the name that they had then"),
    mode: MessageMode,
    delivery: Delivery,
    repeated: z.boolean().describe("Sent again after a crash left its delivery unknown"),
    attachments: z.array(ThreadFile).optional(),
  }),
  z.object({ ...common, kind: z.literal("reply") }),
  z.object({ ...common, kind: z.literal("thought") }),
  z.object({ ...common, kind: z.literal("tool"), tool: ToolCall }),
  z.object({ ...common, kind: z.literal("question"), options: z.array(z.string()), open: z.boolean() }),
  /** The text is a command that the agent asks to run. It is open until the agent has the decision, or stops waiting. */
  z.object({
    ...common,
    kind: z.literal("permission"),
    decision: PermissionDecision.nullable(),
    by: Person.optional().describe("Who decided"),
    open: z.boolean(),
  }),
  z.object({ ...common, kind: z.literal("notice"), level: NoticeLevel }),
  /** Hosts that the sandbox asked for together. */
  z.object({ ...common, kind: z.literal("web"), hosts: z.array(AskedHost) }),
  /** A finished file. The text is its path. */
  z.object({
    ...common,
    kind: z.literal("output"),
    file: ThreadFile,
    screenshot: z.boolean().optional().describe("A picture that the agent took of its browser"),
  }),
]);
export type Entry = z.infer<typeof Entry>;

/** A tool entry's text is its title, a line break, and then its output. */
export function toolOutput(entry: Extract<Entry, { kind: "tool" }>): string {
  return entry.text.slice(entry.tool.title.length + 1);
}

/** Keeps the start and the end of an overlong text, and says how much is left out. */
export function cut(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const kept = Math.max(0, Math.floor((limit - 60) / 2));
  return `${text.slice(0, kept)}\n[… ${text.length - 2 * kept} characters cut …]\n${text.slice(text.length - kept)}`;
}

const MessageKey = z.string().min(1).max(100);

export const NewMessage = z.object({
  text: MessageText,
  mode: MessageMode.default("redirect"),
  key: MessageKey.optional().describe("Sending the same key again adds nothing"),
  attachments: Attachments.optional(),
});
export type NewMessage = z.infer<typeof NewMessage>;

const Seq = z.coerce.number<number>().int().min(0).max(2_000_000_000);

export const threadApi = {
  page: route({
    method: "GET",
    path: "/tasks/:task/thread",
    summary: "A page of the thread, oldest first: the newest entries, or those before or after a place",
    access: may("watch", "task"),
    query: z.object({ before: Seq.optional(), after: Seq.optional(), limit: Seq.min(1).max(200).default(100) }),
    response: z.object({ entries: z.array(Entry), more: z.boolean() }),
  }),
  say: route({
    method: "POST",
    path: "/tasks/:task/messages",
    summary: "Send a message to the agent, waking its sandbox if need be",
    access: may("work", "task"),
    body: NewMessage,
    response: Entry,
  }),
  findMessage: route({
    method: "GET",
    path: "/tasks/:task/message",
    summary: "Find the message that was sent with a key, to learn whether it arrived",
    access: may("read", "task"),
    query: z.object({ key: MessageKey }),
    response: z.object({ message: Entry.nullable() }),
  }),
};
