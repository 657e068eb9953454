import { randomUUID } from "node:crypto";
import { json } from "node:stream/consumers";
import * as z from "zod";
import { serveLoopback } from "../../shared/loopback.ts";

const HookInput = z.object({ tool_input: z.object({ command: z.string() }) });

/**
 * For an agent that has no setting to ask before every command, but has a hook that runs before each. The hook posts
 * its input to the returned address, and 204 means that the command may run.
 */
export async function serveGate(
  permits: (command: string, withdrawn: AbortSignal) => Promise<boolean>,
  until: AbortSignal,
): Promise<string> {
  const path = `/${randomUUID()}`;
  const address = await serveLoopback((request, response) => {
    if (request.url !== path) return void response.writeHead(404).end();
    const gone = new AbortController();
    response.on("close", () => gone.abort());
    void json(request)
      .then((body) => permits(HookInput.parse(body).tool_input.command, gone.signal))
      .catch(() => false)
      .then((allowed) => response.writeHead(allowed ? 204 : 403).end());
  }, until);
  return address + path;
}
