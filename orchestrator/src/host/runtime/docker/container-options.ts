import type Docker from "dockerode";
import type { Profile, SandboxSpec } from "../runtime.ts";
import { confinementFor, confinementVariable, type HostConfinement } from "./confinement.ts";
import type { EngineInfo } from "./engine-info.ts";
import type { Identity } from "./names.ts";

const MB = 2 ** 20;
const IPV6_OFF = { "net.ipv6.conf.all.disable_ipv6": "1", "net.ipv6.conf.default.disable_ipv6": "1" };

export type Limits = Required<Pick<Docker.HostConfig, "NanoCpus" | "Memory" | "MemorySwap" | "PidsLimit">>;

/** The engine refuses more CPUs than it has, and any limit on them if it cannot hold a container to one. */
export function limitsFor(spec: Pick<SandboxSpec, "cpus" | "memoryMb" | "pids">, engine: EngineInfo): Limits {
  const memory = Math.round(spec.memoryMb) * MB;
  return {
    NanoCpus: engine.canLimit.CPU ? Math.round(Math.min(spec.cpus, engine.cpus) * 1e9) : 0,
    Memory: memory,
    MemorySwap: memory,
    PidsLimit: spec.pids,
  };
}

/** What a container is made from. */
export interface Make {
  image: string;
  profile: Profile;
  host?: HostConfinement;
}

export function containerOptions(
  { name, labels }: Identity,
  { image, profile, host, limits }: Make & { limits: Limits },
): Docker.ContainerCreateOptions {
  return {
    name,
    Image: image,
    Labels: labels,
    Hostname: "sandbox",
    Env: [
      confinementVariable(profile, host),
      `DESKHAND_PROFILE=${profile.name}`,
      `DESKHAND_PROFILE_REASON=${profile.reason ?? ""}`,
      `DESKHAND_PROFILE_REMEDY=${profile.remedy ?? ""}`,
    ],
    StopTimeout: 10,
    HostConfig: {
      ...limits,
      ...confinementFor(profile.name, host),
      Mounts: [{ Type: "volume", Source: name, Target: "/home" }],
      NetworkMode: name,
      // Older engines forward DNS even out of an internal network, unless it is aimed at the container itself.
      Dns: ["127.0.0.1"],
      DnsSearch: ["."],
      // The bridge keeps an IPv6 link-local address, which would be a way to the host. A kernel without IPv6
      // refuses these settings. The entry point checks that it is still without.
      Sysctls: host?.noIpv6 ? {} : IPV6_OFF,
      // Firefox and X share frames here. It counts toward the memory limit only as it is used.
      ShmSize: 1024 * MB,
      LogConfig: { Type: "json-file", Config: { "max-size": "2m", "max-file": "2" } },
      // The reconciler decides about restarts.
      RestartPolicy: { Name: "no" },
    },
  };
}
