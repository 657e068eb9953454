import * as z from "zod";
import { IntegrationName } from "../api/integrations.ts";

/** A tool of one of the project's integrations, as the agent is offered it. */
export const RelayedTool = z.object({
  /** What the agent calls it. */
  name: z.string(),
  integration: z.string(),
  /** What the remote server calls it. */
  tool: z.string(),
  description: z.string(),
  inputSchema: z.record(z.string(), z.unknown()),
  annotations: z.record(z.string(), z.unknown()).optional(),
});
export type RelayedTool = z.infer<typeof RelayedTool>;

/** Posted as JSON to the `integrations` service, which answers with an MCP tool result. */
export const RelayedCall = z.object({
  integration: IntegrationName,
  tool: z.string().max(200),
  input: z.record(z.string(), z.unknown()),
});
export type RelayedCall = z.infer<typeof RelayedCall>;
