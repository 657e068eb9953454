import { failureOf } from "@deskhand/protocol";
import type { Command } from "commander";
import type { Api } from "../../../api/mcp/tool.ts";
import { unreachable } from "../../client/server.ts";
import { type Context, pagesUrl } from "../console/context.ts";

export function addMcp(program: Command, context: Context): void {
  const { server, output } = context;
  // The server is looked up for each call, so it may start later than the client, or restart on another port.
  const api: Api = {
    version: program.version() ?? "",
    call: (route, input) => server().call(route, input),
    async bytes(path, range) {
      const { url, token } = server();
      const response = await fetch(url + path, { headers: { authorization: `Bearer ${token}`, range } }).catch(
        (error) => Promise.reject(unreachable(url, error)),
      );
      if (!response.ok) throw await failureOf(response);
      return Buffer.from(await response.arrayBuffer());
    },
    pagesUrl: () => pagesUrl(context),
  };

  program
    .command("mcp")
    .description("Serve tools with which another agent starts and follows tasks, on standard input and output")
    .action(async () => {
      if (process.stdin.isTTY) output.warn("This is an MCP server, for an agent to start. Ctrl-C ends it.");
      // Loaded here, so that no other command waits for the SDK.
      (await import("../../../api/mcp/stdio.ts")).serve(api, output.warn);
    });
}
