import {
  type CallToolResult,
  type FetchLike,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  StreamableHTTPClientTransport,
  type Tool,
} from "@modelcontextprotocol/client";
import { UserError } from "../../base/errors.ts";
import { atMost } from "../../base/patience.ts";
import { connect, hasStatus, STEP_MS } from "./connect.ts";
import type { StoredTool } from "./tables.ts";

/** One conversation with a remote MCP server. From revision 2026-07-28 on, only this side keeps anything of it. */
export interface Session {
  listTools(): Promise<StoredTool[]>;
  call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult>;
  close(): Promise<void>;
}

const SILENCE_MS = 5 * 60_000;
const CALL_MS = 60 * 60_000;
const GOODBYE_MS = 2000;
const MAX_PAGES = 50;
const MAX_LIST_BYTES = 2 * 1024 * 1024;
/** The protocol's code for a call whose headers do not repeat the arguments that its tool names. It was not run. */
const HEADER_MISMATCH = -32_020;

class SessionEnded extends Error {}

/** The server no longer knows the session, and so did not run the call. Many answer 400 where 404 is specified. */
export const isSessionLost = (error: unknown): boolean => error instanceof SessionEnded || hasStatus(error, 400, 404);

/** The server said no, or the one call was given up. */
export const sparesSession = (error: unknown): boolean =>
  error instanceof ProtocolError || (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout);

/** Agents speak the earlier revisions, in which structured content is an object. It may now be any JSON. */
function forAgents(result: CallToolResult): CallToolResult {
  const { structuredContent: value, content } = result;
  if (value === undefined || (typeof value === "object" && value !== null && !Array.isArray(value))) return result;
  const shown = content.length > 0 ? content : [{ type: "text" as const, text: JSON.stringify(value) }];
  return { ...result, content: shown, structuredContent: { result: value } };
}

export async function openSession(address: string, fetch: FetchLike): Promise<Session> {
  const client = await connect(new URL(address), fetch);
  const { transport } = client;
  let known: Map<string, Tool> | undefined;

  // The SDK only reports a broken stream, and would leave its call waiting.
  let broken: Error | undefined;
  client.onerror = (error) => {
    if (broken || !/^SSE (stream disconnected|error)/.test(error.message)) return;
    broken = error;
    void client.close();
  };

  // These are plain requests, because `listTools` would hold every page before any bound on their size applied.
  async function list(): Promise<Map<string, Tool>> {
    const tools = new Map<string, Tool>();
    let cursor: string | undefined;
    for (let page = 0, size = 0; client.getServerCapabilities()?.tools && (page === 0 || cursor); page++) {
      const listed = await client.request({ method: "tools/list", params: { cursor } }, { timeout: STEP_MS });
      // The output's schema is left out: the SDK would compile it, and a stranger wrote it.
      for (const { name, description, inputSchema, annotations } of listed.tools) {
        if (/^[ -~]{1,200}$/.test(name)) tools.set(name, { name, description, inputSchema, annotations });
      }
      size += JSON.stringify(listed).length;
      if (page >= MAX_PAGES || size > MAX_LIST_BYTES) {
        throw new UserError("too_many_tools", "The server lists more tools than an agent can be offered.");
      }
      cursor = listed.nextCursor;
    }
    return tools;
  }

  async function send(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    // In revision 2026-07-28 a tool's schema may name arguments that are to be sent as headers too.
    if (client.getProtocolEra() === "modern") known ??= await list();
    const toolDefinition = known?.get(name) ?? { name, inputSchema: { type: "object" } };
    const patience = { timeout: SILENCE_MS, maxTotalTimeout: CALL_MS, resetTimeoutOnProgress: true, onprogress() {} };
    return client.callTool({ name, arguments: input }, { ...patience, signal, toolDefinition });
  }

  return {
    listTools: async () =>
      [...(await list()).values()].map(({ name, description = "", inputSchema, annotations }) => ({
        name,
        description,
        inputSchema,
        annotations,
      })),
    async call(name, input, signal) {
      if (broken) throw new SessionEnded("The session has ended");
      return send(name, input, signal)
        .catch((error: unknown) => {
          if (!(known && error instanceof ProtocolError && error.code === HEADER_MISMATCH)) throw error;
          known = undefined;
          return send(name, input, signal);
        })
        .then(forAgents, (error: unknown) => Promise.reject(broken ?? error));
    },
    async close() {
      if (transport instanceof StreamableHTTPClientTransport) {
        await atMost(GOODBYE_MS, transport.terminateSession()).catch(() => {});
      }
      await client.close();
    },
  };
}
