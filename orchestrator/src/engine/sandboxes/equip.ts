import type { Relay } from "../../services/integrations/relay.ts";
import type { Authority } from "../../services/secrets/authority.ts";
import type { Secrets } from "../../services/secrets/secrets.ts";
import type { AssignmentDependencies } from "./assignment.ts";

interface Dependencies {
  secrets: Pick<Secrets, "grant">;
  authority: Pick<Authority, "certificate">;
  relay: Pick<Relay, "offer">;
}

/** Gives a sandbox what stands in for credentials. Only one that has a placeholder is told to trust the authority. */
export function createEquip({ secrets, authority, relay }: Dependencies): AssignmentDependencies["equip"] {
  return async (task, assignment) => {
    const [placeholders, relayedTools] = await Promise.all([secrets.grant(task), relay.offer(task)]);
    const own = placeholders.length > 0 ? await authority.certificate() : "";
    const { variables, registries } = assignment;
    return {
      ...assignment,
      relayedTools,
      variables: [...variables, ...placeholders],
      registries: { ...registries, certificates: (registries.certificates ?? "") + own },
    };
  };
}
