import { text } from "node:stream/consumers";
import type { NewSessionResponse } from "@agentclientprotocol/sdk";
import { ignore } from "../../shared/failures.ts";
import { serveLoopback } from "../../shared/loopback.ts";
import type { Connection, placeOf } from "./connection.ts";
import { createPermissions } from "./permissions.ts";

const COMMAND = { name: "bash", arguments: JSON.stringify({ command: "true", description: "Rehearse" }) };
const CALL = { delta: { tool_calls: [{ index: 0, id: "one", function: COMMAND }] }, finish_reason: "tool_calls" };
const END = { delta: { content: "Ready." }, finish_reason: "stop" };

/**
 * Stands in for a model, inside the sandbox, and gives its address. In Chat Completions it asks for the command
 * `true` and then ends the turn. It refuses any other format, by when the agent has loaded its code for that one.
 */
export function serveStandIn(until: AbortSignal): Promise<string> {
  return serveLoopback(async (request, response) => {
    const body = await text(request).catch(() => "");
    if (!request.url?.endsWith("/chat/completions")) return void response.writeHead(400).end();
    const chunk = { choices: [{ index: 0, ...(body.includes('"tool_call_id":') ? END : CALL) }] };
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  }, until);
}

/** Has the agent do, in a session that is then left, all that it would put off until its first prompt. */
export async function rehearse(
  { agent, answerWith }: Connection,
  place: ReturnType<typeof placeOf>,
  prompts: string[],
): Promise<void> {
  answerWith({ permit: createPermissions({ askPermission: async () => "allow" }, false).decide });
  const { sessionId } = await agent.request<NewSessionResponse>("session/new", place);
  for (const text of prompts) {
    await agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] }).catch(ignore);
  }
}
