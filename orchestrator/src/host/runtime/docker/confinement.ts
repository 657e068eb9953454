import type Docker from "dockerode";
import type { Profile } from "../runtime.ts";
import { nestedSeccomp } from "./seccomp.ts";

/** The name in `desktop-image/apparmor`. */
export const APPARMOR_PROFILE = "deskhand-nested";

/** What the engine's host adds to every sandbox's profile. */
export interface HostConfinement {
  /** The operator's choice, in place of the engine's default. */
  ociRuntime?: string;
  /** Deskhand's AppArmor profile is loaded there. */
  appArmor?: boolean;
  /** The engine gives containers SELinux labels. */
  seLinux?: boolean;
  /** Its kernel was started without IPv6. */
  noIpv6?: boolean;
}

/** `nested` adds no capability and is not privileged. This is all that it relaxes. */
export function confinementFor(profile: Profile["name"], host: HostConfinement = {}): Docker.HostConfig {
  const runtime = host.ociRuntime ? { Runtime: host.ociRuntime } : {};
  if (profile === "strict") return runtime;
  return {
    ...runtime,
    // The kernel refuses a new /proc to a user namespace while parts of the present one are covered.
    MaskedPaths: [],
    ReadonlyPaths: [],
    SecurityOpt: [
      `seccomp=${JSON.stringify(nestedSeccomp)}`,
      // Docker's own AppArmor profile denies every mount. Engines without AppArmor ignore the option.
      `apparmor=${host.appArmor ? APPARMOR_PROFILE : "unconfined"}`,
      // So does SELinux's policy for containers.
      ...(host.seLinux ? ["label=disable"] : []),
    ],
    Devices: ["/dev/net/tun", "/dev/fuse"].map((path) => ({
      PathOnHost: path,
      PathInContainer: path,
      CgroupPermissions: "rw",
    })),
  };
}

/** Tells a container from one that would be confined otherwise. */
export function confinementVariable({ name }: Profile, host: HostConfinement = {}): string {
  const appArmor = name === "nested" && host.appArmor ? APPARMOR_PROFILE : "";
  return `DESKHAND_CONFINEMENT=${name},${host.ociRuntime ?? ""},${appArmor}${host.noIpv6 ? ",no-ipv6" : ""}`;
}

/** What a project that chose `strict` gets. The `docker` command in its sandboxes says this. */
export const chosenStrict: Profile = {
  name: "strict",
  reason: "The project's settings choose it.",
  remedy: "The owner can choose the nested profile in the project's Settings → Sandbox. It holds from the next start.",
};
