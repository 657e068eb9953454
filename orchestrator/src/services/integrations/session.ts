import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport, StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { FetchLike, Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { type CallToolResult, CallToolResultSchema, ListToolsResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { UserError } from "../../base/errors.ts";
import { atMost } from "../../base/patience.ts";
import type { StoredTool } from "./tables.ts";

/** One conversation with a remote MCP server. */
export interface Session {
  listTools(): Promise<StoredTool[]>;
  call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult>;
  close(): Promise<void>;
}

const STEP_MS = 30_000;
const SILENCE_MS = 5 * 60_000;
const CALL_MS = 60 * 60_000;
const GOODBYE_MS = 2000;
const MAX_PAGES = 50;
const MAX_LIST_BYTES = 2 * 1024 * 1024;

/** The server no longer knows the session, and so did not run the call. Many answer 400 where 404 is specified. */
export const isSessionLost = (error: unknown): boolean =>
  error instanceof StreamableHTTPError && (error.code === 404 || error.code === 400);

async function connect(transport: Transport): Promise<Client> {
  // It declares no capability, so a server can ask nothing of the model, the person or the files.
  const client = new Client({ name: "Deskhand", version: "1" });
  try {
    // The older transport waits for its first event with no limit of its own.
    await atMost(STEP_MS, client.connect(transport));
    if (!client.getServerVersion()) throw new Error("it did not answer in time");
    return client;
  } catch (error) {
    await client.close();
    throw error;
  }
}

export async function openSession(address: string, fetch: FetchLike): Promise<Session> {
  const url = new URL(address);
  // Nothing listens for a server's own news, so the stream that would carry it is declined here.
  const quietly: FetchLike = async (target, init) =>
    init?.method === "GET" && !new Headers(init.headers).has("last-event-id")
      ? new Response(null, { status: 405 })
      : fetch(target, init);
  const transport = new StreamableHTTPClientTransport(url, { fetch: quietly });
  const client = await connect(transport).catch((error: unknown) => {
    if (!(error instanceof StreamableHTTPError && [400, 404, 405].includes(error.code ?? 0))) throw error;
    return connect(new SSEClientTransport(url, { fetch })).catch(() => {
      throw new Error(`it answered ${error.code}, as no MCP server would. The address often ends in /mcp`);
    });
  });

  // The SDK only reports a broken stream, and would leave its call waiting.
  let broken: Error | undefined;
  client.onerror = (error) => {
    if (broken || !/^SSE (stream disconnected|error)/.test(error.message)) return;
    broken = error;
    void client.close();
  };

  return {
    // These are plain requests, because `listTools` would compile schemas that a stranger wrote.
    async listTools() {
      const tools = new Map<string, StoredTool>();
      let cursor: string | undefined;
      for (let page = 0, size = 0; client.getServerCapabilities()?.tools && (page === 0 || cursor); page++) {
        const request = { method: "tools/list", params: { cursor } };
        const listed = await client.request(request, ListToolsResultSchema, { timeout: STEP_MS });
        for (const { name, description = "", inputSchema, annotations } of listed.tools) {
          if (/^[ -~]{1,200}$/.test(name)) tools.set(name, { name, description, inputSchema, annotations });
        }
        size += JSON.stringify(listed).length;
        if (page >= MAX_PAGES || size > MAX_LIST_BYTES) {
          throw new UserError("too_many_tools", "The server lists more tools than an agent can be offered.");
        }
        cursor = listed.nextCursor;
      }
      return [...tools.values()];
    },
    async call(name, input, signal) {
      if (broken) throw new StreamableHTTPError(404, "The session has ended");
      const request = { method: "tools/call", params: { name, arguments: input } };
      const patience = { timeout: SILENCE_MS, maxTotalTimeout: CALL_MS, resetTimeoutOnProgress: true, onprogress() {} };
      return client
        .request(request, CallToolResultSchema, { ...patience, signal })
        .catch((error: unknown) => Promise.reject(broken ?? error));
    },
    async close() {
      await atMost(GOODBYE_MS, transport.terminateSession()).catch(() => {});
      await client.close();
    },
  };
}
