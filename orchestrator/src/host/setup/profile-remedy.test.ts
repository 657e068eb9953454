import { expect, test } from "vitest";
import type { HostConfinement } from "../runtime/docker/confinement.ts";
import { containerOptions } from "../runtime/docker/container-options.ts";
import { identify } from "../runtime/docker/names.ts";
import type { Profile } from "../runtime/runtime.ts";
import { remedyFor } from "./profile-remedy.ts";

const REFUSED = "unshare: unshare failed: Operation not permitted";

test.each([
  ['while adding custom device "/dev/fuse": no such file or directory', {}, false, "modprobe"],
  ['open("/dev/net/tun"): No such device', {}, false, "modprobe"],
  ['open("/dev/net/tun"): Permission denied', { seLinux: true }, false, "ausearch"],
  ["timeout: sending signal TERM to command '/opt/desk/libexec/probe'", { appArmor: true }, true, "less busy"],
  ["unshare: unshare failed: No space left on device", {}, true, "max_user_namespaces=15000"],
  [REFUSED, {}, false, "unprivileged_userns_clone"],
  [REFUSED, {}, true, "apparmor_parser -r"],
  [REFUSED, { appArmor: true }, true, "apparmor_parser -R"],
  [REFUSED, { ociRuntime: "runsc" }, true, "unset DESKHAND_OCI_RUNTIME"],
])("%s, on the host %j, has a remedy", (failure, host, hasAppArmor, remedy) => {
  expect(remedyFor(failure, host, hasAppArmor)).toContain(remedy);
});

test("a nested sandbox takes the AppArmor profile where it is loaded, and a strict one is told the remedy", () => {
  const common = {
    image: "desk",
    host: { appArmor: true },
    limits: { NanoCpus: 1, Memory: 1, MemorySwap: 1, PidsLimit: 1 },
  };
  const nested = containerOptions(identify("a", "b"), { ...common, profile: { name: "nested", reason: null } });
  expect(nested.HostConfig?.SecurityOpt).toContain("apparmor=deskhand-nested");
  const profile = { name: "strict", reason: "No fuse", remedy: "Load it" } as const;
  const strict = containerOptions(identify("a", "b"), { ...common, profile });
  expect(strict.HostConfig?.SecurityOpt).toBeUndefined();
  expect(strict.Env).toContain("DESKHAND_PROFILE_REMEDY=Load it");
});

test("only a nested sandbox goes without SELinux's label, and only a kernel without IPv6 is spared its settings", () => {
  const options = (name: Profile["name"], host: HostConfinement) => {
    const limits = { NanoCpus: 1, Memory: 1, MemorySwap: 1, PidsLimit: 1 };
    return containerOptions(identify("a", "b"), { image: "desk", host, limits, profile: { name, reason: null } });
  };
  expect(options("nested", { seLinux: true }).HostConfig?.SecurityOpt).toContain("label=disable");
  expect(options("nested", {}).HostConfig?.SecurityOpt).not.toContain("label=disable");
  expect(options("strict", { seLinux: true }).HostConfig?.SecurityOpt).toBeUndefined();

  const [usual, spared] = [options("strict", {}), options("strict", { noIpv6: true })];
  expect(usual.HostConfig?.Sysctls).toMatchObject({ "net.ipv6.conf.all.disable_ipv6": "1" });
  expect(spared.HostConfig?.Sysctls).toEqual({});
  expect(usual.Env).toContain("DESKHAND_CONFINEMENT=strict,,");
  expect(spared.Env).toContain("DESKHAND_CONFINEMENT=strict,,,no-ipv6");
});
