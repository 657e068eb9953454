import { randomBytes, randomUUID } from "node:crypto";
import type { ServerHttp2Session, ServerHttp2Stream } from "node:http2";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { type CallInput, type DeskEvent, LINK_VERSION, streams } from "@deskhand/protocol/link";

export const STEP_MS = 10_000;
/** What a busy tile was measured to take for each update. */
const UPDATE = randomBytes(10_000);
const PROMPT = JSON.stringify({
  stream: true,
  model: "any",
  messages: [{ role: "user", content: "word ".repeat(20_000) }],
});
const REQUEST = `POST /v1/chat/completions HTTP/1.1\r\nhost: model\r\nconnection: close\r\ncontent-length: ${PROMPT.length}\r\n\r\n${PROMPT}`;

export interface Activity {
  links: number;
  working: number;
  steps: number;
  /** No agent takes a step while others are being started, which is not what is measured. */
  growing: boolean;
  /** Anything that a real desk would have had to recover from. */
  faults: string[];
}

/** Plays `desk` on one link: an agent in an endless turn, and a screen that always has something new. */
export function playDesk(session: ServerHttp2Session, activity: Activity, over: AbortSignal): void {
  const opened = new Map<string, ServerHttp2Stream>();
  const unsent: string[] = [];
  let number = 0;
  let prompted = false;
  let answered = (_reply: string) => {};
  activity.links += 1;
  session.on("error", () => {}).on("close", () => activity.faults.push("A link closed"));

  function tell(event?: DeskEvent): void {
    if (event) unsent.push(`${JSON.stringify({ number: ++number, attempt: 1, event })}\n`);
    if (unsent.length > 0) opened.get(streams.journal.path)?.write(unsent.splice(0).join(""));
  }

  /** Asks the model, streams a few sentences, and runs a command. */
  async function step(key: number): Promise<void> {
    const reply = await new Promise<string>((resolve) => {
      answered = resolve;
      opened.get(streams.outward.path)?.write(`${JSON.stringify({ id: key, service: "model" })}\n`);
    });
    if (!reply.includes("[DONE]")) activity.faults.push(`The model answered ${reply.slice(0, 200)}`);
    for (let piece = 0; piece < 4; piece++) {
      tell({ type: "text", key: `text-${key}`, kind: "reply", delta: `I will look at the totals. ${Date.now()} ` });
      await sleep(250, undefined, { signal: over });
    }
    const tool = { title: `npm test ${key}`, kind: "execute" as const, diffs: [] };
    tell({ type: "tool", key: `tool-${key}`, tool: { ...tool, status: "running" }, output: "" });
    await sleep(1000, undefined, { signal: over });
    tell({ type: "tool", key: `tool-${key}`, tool: { ...tool, status: "completed" }, output: "ok\n".repeat(300) });
    activity.steps += 1;
  }

  async function work(promptId: string): Promise<void> {
    prompted = true;
    tell({ type: "turn_started", promptId });
    activity.working += 1;
    await sleep(Math.random() * STEP_MS, undefined, { signal: over });
    for (let key = 1; ; key++)
      await Promise.all([activity.growing || step(key), sleep(STEP_MS, undefined, { signal: over })]);
  }

  async function answer(name: string, stream: ServerHttp2Stream): Promise<void> {
    const input = await json(stream.iterator({ destroyOnReturn: false }));
    if (name === "assign") tell({ type: "ready" });
    if (name === "prompt" && !prompted) work((input as CallInput<"prompt">).promptId).catch(() => {});
    stream.end(
      JSON.stringify(name === "hello" ? { version: LINK_VERSION, journalId: randomUUID(), attempt: null } : {}),
    );
  }

  session.on("stream", (stream, headers) => {
    const [path = ""] = (headers[":path"] ?? "").split("?");
    stream.on("error", () => {}).respond();
    if (path.startsWith("/calls/")) answer(path.slice("/calls/".length), stream).catch(() => {});
    else if (path === streams.screen.path) stream.on("data", () => stream.write(UPDATE)).write("RFB 003.008\n");
    else if (path.startsWith(`${streams.outward.path}/`)) {
      let reply = "";
      stream.on("data", (chunk) => {
        reply += chunk;
      });
      stream.on("end", () => stream.end()).on("close", () => answered(reply));
      stream.write(REQUEST);
    } else {
      opened.set(path, stream);
      tell();
    }
  });
}
