import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { readUpTo } from "@deskhand/protocol/link";
import { describeFault } from "../../../base/egress/client.ts";
import { UserError } from "../../../base/errors.ts";
import { maskKey, quoteComplaint } from "../providers/asking/complaint.ts";
import type { ModelAnswer } from "../scripted/model.ts";
import type { Tally } from "../usage/tally.ts";
import { at } from "../wire/json.ts";
import { maskEchoes } from "./echoes.ts";
import { createEndingReader, type Ending } from "./ending.ts";
import type { Complaint, Fault } from "./faults.ts";
import type { Inference } from "./request.ts";
import type { Upstream } from "./upstream.ts";
import type { WindowGuard } from "./window.ts";

const MAX_ERROR_BYTES = 64 * 1024;

/** What came of one try: a whole reply, or a fault. */
export type Result = { ending: Exclude<Ending, { kind: "error" }> } | { fault: Fault };

export interface Try {
  upstream: Upstream;
  inference: Inference;
  response: ServerResponse;
  signal: AbortSignal;
  guard?: WindowGuard;
  /** Left out for a request that costs nothing. */
  openTally?(onEvent: (event: unknown) => void): Tally;
  /** The provider has begun to answer. */
  onBegun?(): Promise<void>;
  /** Called once, before the agent can see the end, unless the agent went away first. */
  onResult?(result: Result): Promise<void>;
}

/** Sends the request once, and streams a good reply to the agent. It leaves the response open. */
export async function relay(attempt: Try): Promise<Result> {
  const { upstream, inference, response, signal, guard } = attempt;
  const { secrets } = upstream;
  const reader = createEndingReader(inference.format);
  const tally = attempt.openTally?.(reader.take);
  let told: Result | undefined;
  async function tell(result: Result): Promise<Result> {
    if (!told && !signal.aborted) await attempt.onResult?.(result);
    told ??= result;
    return told;
  }
  function promptTokens(): number {
    const { input = 0, cacheRead = 0, cacheWrite = 0 } = tally?.reported() ?? {};
    return input + cacheRead + cacheWrite;
  }
  function resultOf(ending: Ending): Result {
    if (ending.kind === "error") return { fault: readEvent(ending.error, secrets) };
    const fault = guard?.after(promptTokens());
    if (fault) return { fault };
    // In the Responses format, llama.cpp and Ollama call a reply complete that has used all the tokens it was allowed.
    const spent =
      ending.kind === "stop" && (tally?.reported().output ?? 0) >= Number(inference.json.max_output_tokens ?? Infinity);
    return { ending: spent ? { kind: "length" } : ending };
  }

  const tooLong = guard?.before();
  if (tooLong) return tell({ fault: tooLong });
  let answer: ModelAnswer;
  try {
    answer = await upstream.ask(inference, signal);
  } catch (error) {
    if (error instanceof UserError) throw error;
    // A provider charges for a reply that it began, even if no one waited for it, but not for a refusal.
    if (signal.aborted) await tally?.close();
    return tell({ fault: { kind: "unreachable", why: maskKey(describeFault(error), secrets) } });
  }
  if (answer.status >= 300) return tell({ fault: await readStatus(answer, secrets) });

  await attempt.onBegun?.();
  const contentType = maskKey(String(answer.headers["content-type"] ?? "application/json"), secrets);
  response.writeHead(answer.status, { "content-type": contentType, "cache-control": "no-store" }).flushHeaders();
  let whole = !inference.streamed;
  try {
    for await (const chunk of maskEchoes(answer.body, upstream)) {
      tally?.feed(chunk);
      const ending = reader.ending();
      if (ending) {
        // The agent may ask again, or end its turn, the moment that it sees the end. Both must know of this reply.
        await tally?.store();
        // The count of the prompt may come in an event of its own, after the reason for the end.
        if (!told && (!guard || promptTokens() > 0)) await tell(resultOf(ending));
      }
      if (!response.write(chunk)) await once(response, "drain", { signal });
    }
  } catch {
    whole = false;
  }
  await tally?.close();
  // A stream can be closed politely and still be unfinished. Agents take that for an answer.
  const ending = reader.ending() ?? (whole ? { kind: "stop" } : undefined);
  return told ?? tell(ending ? resultOf(ending) : { fault: { kind: "cut" } });
}

function readEvent(error: unknown, secrets: string[]): Complaint {
  const bytes = Buffer.from(JSON.stringify({ error })).subarray(0, MAX_ERROR_BYTES);
  const code = Number(at(error, "code"));
  const status = code >= 400 && code < 600 ? code : undefined;
  return { kind: "event", status, ...wordsOf(bytes, secrets) };
}

async function readStatus({ status, headers, body }: ModelAnswer, secrets: string[]): Promise<Complaint> {
  const { bytes } = await readUpTo(body, MAX_ERROR_BYTES).catch(() => ({ bytes: Buffer.alloc(0) }));
  return { kind: "status", status, ...wordsOf(bytes, secrets), retryAfter: headers["retry-after"]?.toString() };
}

function wordsOf(bytes: Buffer, secrets: string[]): Pick<Complaint, "body" | "quote"> {
  return { body: maskKey(bytes.toString(), secrets), quote: quoteComplaint(bytes, secrets) };
}
