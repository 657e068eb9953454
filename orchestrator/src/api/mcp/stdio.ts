import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createMcpServer } from "./server.ts";
import type { Api } from "./tool.ts";

/** Serves one client until it closes standard input. */
export function serve(api: Api, warn: (text: string) => void): void {
  serveStdio(() => createMcpServer(api), { onerror: ({ message }) => warn(message) });
}
