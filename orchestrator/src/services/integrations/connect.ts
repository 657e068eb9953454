import {
  Client,
  type FetchLike,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { UserError } from "../../base/errors.ts";
import { atMost } from "../../base/patience.ts";

export const STEP_MS = 30_000;
/** Leaves a server that ignores the question time for the handshake. */
const PROBE_MS = 15_000;
const PROBE_FAILURES = [
  SdkErrorCode.EraNegotiationFailed,
  SdkErrorCode.ClientHttpForbidden,
  SdkErrorCode.RequestTimeout,
];

export const hasStatus = (error: unknown, ...statuses: number[]): error is SdkHttpError =>
  error instanceof SdkHttpError && statuses.includes(error.data.status);

async function open(transport: Transport, mode: "auto" | "legacy"): Promise<Client> {
  // It declares no capability, so a server can ask nothing of the model, the person or the files.
  const versionNegotiation = { mode, probe: { timeoutMs: PROBE_MS } };
  const client = new Client({ name: "Deskhand", version: "1" }, { versionNegotiation });
  try {
    // The older transport waits for its first event with no limit of its own.
    await atMost(STEP_MS, client.connect(transport));
    if (!client.getServerCapabilities()) throw new Error("it did not answer in time");
    return client;
  } catch (error) {
    await client.close();
    // The SDK wraps what `fetch` throws during its probe, such as a refused token.
    throw error instanceof SdkError && error.cause instanceof UserError ? error.cause : error;
  }
}

/** Connects in revision 2026-07-28 if the server offers it, or else with the earlier handshake, or else over SSE. */
export async function connect(url: URL, fetch: FetchLike): Promise<Client> {
  // Nothing listens for a server's own news, so the stream that would carry it is declined here.
  const quietly: FetchLike = async (target, init) =>
    init?.method === "GET" && !new Headers(init.headers).has("last-event-id")
      ? new Response(null, { status: 405 })
      : fetch(target, init);
  const streamable = (mode: "auto" | "legacy") =>
    open(new StreamableHTTPClientTransport(url, { fetch: quietly }), mode);

  return streamable("auto")
    .catch((failure: unknown) => {
      if (!(failure instanceof SdkError && PROBE_FAILURES.includes(failure.code))) throw failure;
      // The SDK goes on to the handshake only if its probe is refused in good form, which not every earlier server does.
      return streamable("legacy").catch((error: unknown) => Promise.reject(hasStatus(error, 400) ? failure : error));
    })
    .catch((error: unknown) => {
      if (!hasStatus(error, 400, 404, 405)) throw error;
      return open(new SSEClientTransport(url, { fetch }), "legacy").catch(() => {
        throw new Error(`it answered ${error.data.status}, as no MCP server would. The address often ends in /mcp`);
      });
    });
}
