import type { RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { CallToolResult, ServerNotification, ServerRequest } from "@modelcontextprotocol/sdk/types.js";
import { ignore } from "../../shared/failures.ts";

export type Request = RequestHandlerExtra<ServerRequest, ServerNotification>;

const PROGRESS_EVERY_MS = 10_000;

export async function say(work: Promise<string>, request: Request): Promise<CallToolResult> {
  return { content: [{ type: "text", text: await patiently(work, request) }] };
}

/** An agent gives up on a silent call after a minute or so, and each report of progress starts that time again. */
export async function patiently<Value>(work: Promise<Value>, { _meta, sendNotification }: Request): Promise<Value> {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return work;
  let progress = 0;
  const timer = setInterval(() => {
    sendNotification({ method: "notifications/progress", params: { progressToken, progress: ++progress } }).catch(
      ignore,
    );
  }, PROGRESS_EVERY_MS);
  return work.finally(() => clearInterval(timer));
}
