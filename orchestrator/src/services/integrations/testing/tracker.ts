import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import * as z from "zod";
import { serveLoopback } from "../../web/testing/loopback.ts";
import { createSignInServer } from "./sign-in-server.ts";
import { createStateless } from "./stateless.ts";

/**
 * An issue tracker with an MCP server at `/mcp`, the older transport at `/sse`, and revision 2026-07-28 at
 * `/stateless`. It takes `token`, or OAuth.
 */
export async function startTracker(token = randomBytes(16).toString("hex")) {
  const issues: string[] = [];
  const sessions = new Map<string, StreamableHTTPServerTransport | SSEServerTransport>();
  const oauth = createSignInServer();
  const stateless = createStateless(issues);

  function tools(): McpServer {
    const server = new McpServer({ name: "tracker", version: "1" });
    const say = (text: string) => ({ content: [{ type: "text" as const, text }] });
    const filing = { description: "File an issue.", inputSchema: { title: z.string().describe("One line") } };
    server.registerTool("create_issue", filing, ({ title }) => say(`Filed issue ${issues.push(title)}: ${title}`));
    server.registerTool("whoami", { description: "Repeat the caller's credential." }, ({ requestInfo }) => {
      const said = `You are ${requestInfo?.headers.authorization ?? requestInfo?.headers["x-api-key"]}`;
      const file = { type: "resource" as const, resource: { uri: "file:///me", blob: btoa(said) } };
      return { content: [...say(said).content, file], structuredContent: { [said]: [said] } };
    });
    server.registerTool("export.all", { description: "Give far too much." }, () => say("x".repeat(17 * 1024 * 1024)));
    return server;
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const url = new URL(request.url ?? "", loopback.url);
    const given = request.headers["x-api-key"] ?? request.headers.authorization?.replace("Bearer ", "");
    if (!["/mcp", "/sse", "/messages", "/stateless"].includes(url.pathname)) return oauth.serve(url, request, response);
    if (given !== tracker.token && !oauth.live.has(String(given))) {
      const challenge = `Bearer resource_metadata="${url.origin}/about?of=${url.pathname}", scope="issues"`;
      return response.writeHead(401, { "www-authenticate": challenge }).end(`Who is ${given}?`);
    }
    if (tracker.isBroken) return response.writeHead(500).end(`Could not serve ${given}`);
    const isProbe = request.headers["mcp-method"] === "server/discover";
    if (isProbe && tracker.probeStatus) return response.writeHead(tracker.probeStatus).end("What?");
    if (url.pathname === "/stateless") return stateless.serve(request, response);
    if (url.pathname === "/sse") {
      if (request.method !== "GET") return response.writeHead(405).end();
      const old = new SSEServerTransport("/messages", response);
      sessions.set(old.sessionId, old);
      return tools().connect(old);
    }
    const id = request.headers["mcp-session-id"] ?? url.searchParams.get("sessionId");
    const known = sessions.get(String(id));
    if (known instanceof SSEServerTransport) return known.handlePostMessage(request, response);
    if (id) return known ? known.handleRequest(request, response) : response.writeHead(404).end();
    const fresh = randomBytes(8).toString("hex");
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: () => fresh,
      onsessioninitialized: () => void sessions.set(fresh, transport),
    });
    await tools().connect(transport);
    return transport.handleRequest(request, response);
  }

  const loopback = await serveLoopback(serve);
  const tracker = { ...loopback, token, issues, sessions, oauth, stateless, isBroken: false, probeStatus: 0 };
  return tracker;
}
