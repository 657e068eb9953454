import { createHash } from "node:crypto";
import type Docker from "dockerode";
import { messageOf } from "../../../base/errors.ts";
import { unless } from "./client.ts";
import { type Identity, labelFilter } from "./names.ts";

const TRIES = 64;

/**
 * A /29 in 198.18.0.0/15, which is reserved for tests and so rarely taken; Docker's own pools run out near 30
 * networks. The choice follows from the name, so two callers who race for one sandbox ask for the same subnet
 * and the engine refuses one of them.
 */
export function candidateSubnet(name: string, attempt: number): string {
  const offset = (createHash("sha256").update(`${name}:${attempt}`).digest().readUInt16BE() % 2 ** 14) * 8;
  return `198.${18 + (offset >> 16)}.${(offset >> 8) & 255}.${offset & 255}/29`;
}

/** Makes the sandbox's network, unless it is there: internal, and with no address on the host, so no gateway. */
export async function ensureSubnet(docker: Docker, identity: Identity): Promise<void> {
  let refusal: unknown;
  for (let attempt = 0; attempt < TRIES; attempt++) {
    const [existing, ...duplicates] = await findNetworks(docker, identity);
    // Engines before 25 can let a race make two of one name, and then start nothing on either.
    for (const { Id } of duplicates) await unless([403, 404], docker.getNetwork(Id).remove());
    if (existing) return;
    try {
      // The next round finds it, and any twin that a rival made meanwhile.
      await docker.createNetwork({
        Name: identity.name,
        Labels: identity.labels,
        CheckDuplicate: true,
        Driver: "bridge",
        Internal: true,
        EnableIPv6: false,
        IPAM: { Driver: "default", Config: [{ Subnet: candidateSubnet(identity.name, attempt) }] },
        Options: { "com.docker.network.bridge.inhibit_ipv4": "true" },
      });
    } catch (error) {
      if (!/overlap|already exists/i.test(messageOf(error))) throw error;
      refusal = error;
    }
  }
  throw new Error(`The engine has no free subnet in 198.18.0.0/15: ${messageOf(refusal)}`);
}

export async function removeSubnet(docker: Docker, identity: Identity): Promise<void> {
  for (const { Id } of await findNetworks(docker, identity)) await unless([404], docker.getNetwork(Id).remove());
}

async function findNetworks(docker: Docker, { labels }: Identity): Promise<Docker.NetworkInspectInfo[]> {
  const networks = await docker.listNetworks({ filters: labelFilter(labels) });
  return networks.sort((one, other) => one.Created.localeCompare(other.Created));
}
