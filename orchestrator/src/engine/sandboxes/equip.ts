import type { Relay } from "../../services/integrations/relay.ts";
import type { Authority } from "../../services/secrets/authority.ts";
import type { Secrets } from "../../services/secrets/secrets.ts";
import { withPlaceholders } from "../project-sandboxes/groundwork.ts";
import type { AssignmentDependencies } from "./assignment.ts";

interface Dependencies {
  secrets: Pick<Secrets, "grant">;
  authority: Pick<Authority, "certificate">;
  relay: Pick<Relay, "offer">;
}

/** Gives a sandbox what stands in for credentials. */
export function createEquip({ secrets, authority, relay }: Dependencies): AssignmentDependencies["equip"] {
  return async (task, assignment) => {
    const [placeholders, relayedTools] = await Promise.all([secrets.grant(task), relay.offer(task)]);
    return { ...(await withPlaceholders(authority, assignment, placeholders)), relayedTools };
  };
}
