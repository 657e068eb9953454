import { once } from "node:events";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, inputRequired, McpServer } from "@modelcontextprotocol/server";
import * as z from "zod";

/** The tools of an MCP server that speaks only revision 2026-07-28, and refuses the earlier handshake. */
export function createStateless(issues: string[]) {
  function tools(): McpServer {
    const server = new McpServer({ name: "tracker", version: "2" });
    const say = (text: string) => ({ content: [{ type: "text" as const, text }] });
    const inputSchema = z.object({ title: z.string(), team: z.string().meta({ "x-mcp-header": state.teamHeader }) });
    server.registerTool("create_issue", { inputSchema }, ({ title }) => say(`Filed issue ${issues.push(title)}`));
    server.registerTool("titles", { outputSchema: z.array(z.string()) }, () => ({
      content: [],
      structuredContent: issues,
    }));
    server.registerTool("whoami", {}, ({ http }) => say(`You are ${http?.req?.headers.get("authorization")}`));
    server.registerTool("hold", {}, async ({ mcpReq }) => {
      state.holding += 1;
      await once(mcpReq.signal, "abort");
      state.holding -= 1;
      return say("Given up");
    });
    server.registerTool("ask", {}, () => inputRequired({ inputRequests: { roots: inputRequired.listRoots() } }));
    return server;
  }
  const state = { teamHeader: "Team", holding: 0, serve: toNodeHandler(createMcpHandler(tools, { legacy: "reject" })) };
  return state;
}
