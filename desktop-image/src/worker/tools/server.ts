import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { ignore, logFailure } from "../../shared/failures.ts";
import { serveLoopback } from "../../shared/loopback.ts";
import type { ToolDependencies } from "./tools.ts";

/** Serves the tools over MCP on loopback, and gives their address. Called again, it serves other tools at the same one. */
export type ServeTools = (dependencies: ToolDependencies) => Promise<string>;

export function createToolServer(): ServeTools {
  let current: ToolDependencies;
  let address: Promise<string> | undefined;
  return (dependencies) => {
    current = dependencies;
    address ??= listen(() => current);
    return address;
  };
}

async function listen(dependencies: () => ToolDependencies): Promise<string> {
  // A page in Firefox can reach loopback too, but cannot guess this.
  const path = `/${randomUUID()}`;

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    // Loaded at the agent's first request, by when the desktop is up.
    const [{ createTools }, { StreamableHTTPServerTransport }] = await Promise.all([
      import("./tools.ts"),
      import("@modelcontextprotocol/sdk/server/streamableHttp.js"),
    ]);
    const tools = createTools(dependencies());
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    response.on("close", () => tools.close().catch(ignore));
    await tools.connect(transport);
    await transport.handleRequest(request, response);
  }

  const address = await serveLoopback((request, response) => {
    if (request.url !== path) response.writeHead(404).end();
    else if (request.method !== "POST") response.writeHead(405, { allow: "POST" }).end();
    else {
      handle(request, response).catch((error) => {
        logFailure("A tool's request failed")(error);
        response.destroy();
      });
    }
  });
  return address + path;
}
