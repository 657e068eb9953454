import { API_PREFIX } from "@deskhand/protocol";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { BIN, type TestServer } from "./server.ts";

export const mcpUrlOf = (server: TestServer): string => `${server.url}${API_PREFIX}/mcp`;

export type Mcp = Awaited<ReturnType<typeof connectMcp>>;

/** The official client. A `legacy` one opens with the handshake of the revisions before 2026-07-28. */
export async function connectMcp(
  server: TestServer,
  over: "stdio" | "http",
  { token = server.token, mode = "auto" as "auto" | "legacy" } = {},
) {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  const env = { ...server.env, DESKHAND_TOKEN: token };
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(
    over === "stdio"
      ? new StdioClientTransport({ command: process.execPath, args: [BIN, "mcp"], env })
      : new StreamableHTTPClientTransport(new URL(mcpUrlOf(server)), { requestInit }),
  );

  /** The result's facts, with what follows them as `content`. Throws the tool's failure. */
  async function call(name: string, input: Record<string, unknown> = {}) {
    const { content, isError } = await client.callTool({ name, arguments: input });
    const text = content[0]?.type === "text" ? content[0].text : "";
    if (isError) throw new Error(text);
    return { ...JSON.parse(text), content: content[1] };
  }

  return {
    client,
    call,
    async wait(task: string) {
      for (;;) {
        const state = await call("wait_for_task", { task });
        if (!state.timedOut) return state;
      }
    },
    /** The texts of all pages. `cursor` is the argument that takes each page's `next`. */
    async pages(name: string, input: Record<string, unknown>, cursor: string, next: string): Promise<string[]> {
      const texts: string[] = [];
      let at: unknown;
      do {
        const page = await call(name, { ...input, [cursor]: at });
        texts.push(page.content.text);
        at = page[next];
      } while (at !== undefined);
      return texts;
    },
  };
}
