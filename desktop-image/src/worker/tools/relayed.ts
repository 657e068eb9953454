import { outwardUrl, type RelayedCall, type RelayedTool } from "@deskhand/protocol/link";
import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { postJson, Refused } from "../link/ask.ts";
import { patiently, type Request } from "./results.ts";
import { flatten } from "./schema.ts";

type Call = (tool: RelayedTool, input: RelayedCall["input"], asked: Request) => Promise<CallToolResult>;

/** Some services refuse a request with more than 128 tools. The rest are for desk's own and the agent's. */
const MAX_OFFERED = 75;

function relay(url: string, call: RelayedCall, signal: AbortSignal): Promise<CallToolResult> {
  return postJson<CallToolResult>(url, call, signal).catch((error) => {
    if (error instanceof Refused) return { isError: true, content: [{ type: "text", text: error.message }] };
    throw new Error("The link to the server was lost, so the action may or may not have been taken. Check first.");
  });
}

/** Offers the tools of the project's integrations. The server makes each call, with a credential that stays there. */
export function addRelayedTools(server: McpServer, tools: RelayedTool[], url = outwardUrl("integrations")): void {
  const call: Call = ({ integration, tool }, input, asked) =>
    patiently(relay(url, { integration, tool, input }, asked.signal), asked);

  for (const tool of tools.slice(0, MAX_OFFERED)) {
    const { id: _registersGlobally, ...schema } = tool.inputSchema;
    const { plain, removed } = flatten(schema);
    const description = removed
      ? `${tool.description}\n\nThe input must also match this JSON Schema: ${JSON.stringify(removed)}`
      : tool.description;
    const register = (as: string) =>
      server.registerTool(
        as,
        // Zod lists its metadata as the schema, and checks nothing: that is the remote server's job.
        { description, annotations: tool.annotations, inputSchema: z.looseObject({}).meta(plain) },
        (input, asked) => call(tool, input, asked),
      );
    try {
      register(tool.name);
    } catch {
      // One of desk's own tools has that name.
      register(`_${tool.name}`);
    }
  }
  if (tools.length > MAX_OFFERED) addOverflow(server, tools.slice(MAX_OFFERED), call);
}

/** Two tools that stand for any number. No integration's tool has these names, which hold no underscore. */
function addOverflow(server: McpServer, tools: RelayedTool[], call: Call): void {
  const name = z.string().describe("The tool's name");
  function find(wanted: string): RelayedTool {
    const tool = tools.find((one) => one.name === wanted);
    if (!tool) throw new Error(`There is no tool called ${JSON.stringify(wanted)}. describe-tool lists the names.`);
    return tool;
  }

  const integrations = [...new Set(tools.map(({ integration }) => integration))].join(", ");
  server.registerTool(
    "describe-tool",
    {
      description: `There are ${tools.length} more tools, of ${integrations}, than can be offered to you directly. With no name, this lists them. With a name, it gives that tool's description and input schema.`,
      inputSchema: { name: name.optional() },
    },
    (asked) => {
      const tool = asked.name ? find(asked.name) : undefined;
      const text = tool
        ? `${tool.description}\n\n${JSON.stringify(tool.inputSchema)}`
        : tools.map((one) => one.name).join("\n");
      return { content: [{ type: "text", text }] };
    },
  );
  server.registerTool(
    "call-tool",
    {
      description: "Call one of the tools that describe-tool lists.",
      inputSchema: { name, input: z.string().describe("Its input, as a JSON object") },
    },
    (asked, request) => call(find(asked.name), JSON.parse(asked.input), request),
  );
}
