import { isIP } from "node:net";
import type { ProjectSettings } from "@deskhand/protocol";
import { authorityOf, type Destination, isPublic } from "../../../base/egress/address.ts";
import { covers, isRegistry, isUsualPort, labelOf, mayBePrivate, type Rules } from "./allowlist.ts";
import { containerRegistries } from "./preset.ts";
import type { Why } from "./refusal.ts";
import type { WebHostRow } from "./tables.ts";

/** All that decides where one task may go. */
export interface Policy extends Rules, Pick<ProjectSettings, "networkMode" | "allowRegistries" | "allowedHosts"> {
  decisions: Pick<WebHostRow, "host" | "decision">[];
}

/** `rule` is the entry, of the task's or the project's, that settled it. */
export type Verdict =
  | { do: "pass"; by: "task" | "project" | "registry" | "open"; rule?: string }
  | { do: "refuse"; why: Why; rule?: string }
  | { do: "hold" };

/** Some of these start with TLS, and could not be told from HTTPS by their first bytes. */
const OTHER_PROTOCOLS_PORTS = new Set(
  Object.values({
    shells: [22, 23],
    files: [20, 21, 445, 989, 990],
    mail: [25, 110, 143, 465, 587, 993, 995],
    directories: [53, 389, 636, 853],
    messaging: [1883, 5671, 5672, 6667, 6697, 8883],
    databases: [1433, 1521, 3306, 5432, 6379, 6380, 9042, 11_211, 27_017],
  }).flat(),
);

export function judge(policy: Policy, destination: Destination): Verdict {
  const { host, port } = destination;
  // Nobody is asked about what no answer could allow.
  if (OTHER_PROTOCOLS_PORTS.has(port)) return { do: "refuse", why: "not_web" };
  if (isIP(host) && !isPublic(host) && !mayBePrivate(policy, destination, host))
    return { do: "refuse", why: "private" };

  const allows = (entry: string) => covers(entry, destination, isUsualPort(policy, destination));
  const own = policy.decisions.filter((each) =>
    each.decision === "deny" ? covers(each.host, destination, true) : allows(each.host),
  );
  // A decision on the host itself outweighs a wider one, and a denial outweighs the rest.
  const decided =
    own.find((each) => each.decision === "deny" && each.host === authorityOf(destination)) ??
    own.find((each) => each.host === labelOf(destination)) ??
    own.find((each) => each.decision === "deny") ??
    own[0];
  if (decided?.decision === "deny") return { do: "refuse", why: "denied", rule: decided.host };

  const listed = policy.allowedHosts.find(allows);
  if (listed) return { do: "pass", by: "project", rule: listed };
  if (decided) return { do: "pass", by: "task", rule: decided.host };
  const inPreset = () => isRegistry(policy, destination) || containerRegistries.some(({ hosts }) => hosts.some(allows));
  if (policy.allowRegistries && inPreset()) return { do: "pass", by: "registry" };
  if (policy.networkMode === "open") return { do: "pass", by: "open" };
  return policy.networkMode === "ask" ? { do: "hold" } : { do: "refuse", why: "not_allowed" };
}
