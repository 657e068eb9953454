import { randomBytes, randomUUID } from "node:crypto";
import type { ServerHttp2Session, ServerHttp2Stream } from "node:http2";
import { json } from "node:stream/consumers";
import { type CallInput, type DeskEvent, LINK_VERSION, streams } from "@deskhand/protocol/link";

/** What a busy tile was measured to take for each update. */
const UPDATE = randomBytes(10_000);
const PROMPT = JSON.stringify({
  stream: true,
  model: "any",
  messages: [{ role: "user", content: "word ".repeat(20_000) }],
});
const REQUEST = `POST /v1/chat/completions HTTP/1.1\r\nhost: model\r\nconnection: close\r\ncontent-length: ${PROMPT.length}\r\n\r\n${PROMPT}`;

/** What an agent can do in its turn. */
export interface Turn {
  promptId: string;
  tell(event: DeskEvent): void;
  /** Sends a prompt of 100 kB through the model gateway, and gives the HTTP reply. */
  askModel(): Promise<string>;
}

/** Plays `desk` on one link: an agent that takes one turn, and a screen that always has something new. */
export function playDesk(session: ServerHttp2Session, agent: (turn: Turn) => void, assigned = () => {}): void {
  const opened = new Map<string, ServerHttp2Stream>();
  const unsent: string[] = [];
  let number = 0;
  let requests = 0;
  let prompted = false;
  let answered = (_reply: string) => {};
  session.on("error", () => {});

  function tell(event?: DeskEvent): void {
    if (event) unsent.push(`${JSON.stringify({ number: ++number, attempt: 1, event })}\n`);
    if (unsent.length > 0) opened.get(streams.journal.path)?.write(unsent.splice(0).join(""));
  }

  function askModel(): Promise<string> {
    return new Promise((resolve) => {
      answered = resolve;
      opened.get(streams.outward.path)?.write(`${JSON.stringify({ id: ++requests, service: "model" })}\n`);
    });
  }

  function begin({ promptId }: CallInput<"prompt">): void {
    prompted = true;
    tell({ type: "turn_started", promptId });
    agent({ promptId, tell, askModel });
  }

  async function answer(name: string, stream: ServerHttp2Stream): Promise<void> {
    const input = await json(stream.iterator({ destroyOnReturn: false }));
    if (name === "assign") {
      assigned();
      tell({ type: "ready" });
    }
    if (name === "prompt" && !prompted) begin(input as CallInput<"prompt">);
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
