import { expect, test } from "vitest";
import { containerOptions } from "../runtime/docker/container-options.ts";
import { identify } from "../runtime/docker/names.ts";
import { remedyFor } from "./profile-remedy.ts";

const REFUSED = "unshare: unshare failed: Operation not permitted";

test.each([
  ['error gathering device information while adding custom device "/dev/fuse"', {}, false, "modprobe"],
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
