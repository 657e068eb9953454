import * as acp from "@agentclientprotocol/sdk";
import type { Launch } from "@deskhand/protocol";
import type { Program } from "./program.ts";

/** What answers the agent's own messages. */
export interface Answerer {
  update(notification: acp.SessionNotification): void;
  permit(request: acp.RequestPermissionRequest, withdrawn: AbortSignal): Promise<acp.RequestPermissionResponse>;
  elicit(request: acp.CreateElicitationRequest, withdrawn: AbortSignal): Promise<acp.CreateElicitationResponse>;
}

/** An agent program that has been greeted, and is ready to open sessions. */
export type Connection = Awaited<ReturnType<typeof connect>>;

export async function connect(program: Pick<Program, "input" | "output">, launch: Pick<Launch, "authenticate">) {
  let answerer: Partial<Answerer> = {};
  const { agent, signal: disconnected } = acp
    .client({ name: "deskhand" })
    .onNotification("session/update", ({ params }) => answerer.update?.(params))
    .onRequest(
      "session/request_permission",
      ({ params, signal }) => answerer.permit?.(params, signal) ?? { outcome: { outcome: "cancelled" } },
    )
    .onRequest("elicitation/create", ({ params, signal }) => answerer.elicit?.(params, signal) ?? { action: "cancel" })
    .connect(acp.ndJsonStream(program.input, program.output));

  const { agentCapabilities: can } = await agent.request("initialize", {
    protocolVersion: acp.PROTOCOL_VERSION,
    clientCapabilities: { elicitation: { form: {} }, session: { notices: {} } },
  });
  if (launch.authenticate) await agent.request("authenticate", launch.authenticate);
  return {
    agent,
    can,
    disconnected,
    answerWith(given: Partial<Answerer>): void {
      answerer = given;
    },
  };
}

/** What a session is opened with. */
export function placeOf(launch: Pick<Launch, "hasTools" | "sessionMeta">, directory: string, toolsUrl: string) {
  const mcpServers: acp.McpServer[] = launch.hasTools
    ? []
    : [{ type: "http", name: "desk", url: toolsUrl, headers: [] }];
  return { cwd: directory, mcpServers, _meta: launch.sessionMeta };
}
