import { messageOf } from "../../../base/errors.ts";
import { type Report, step } from "../../programs/progress.ts";
import type { Profile } from "../runtime.ts";
import type { Cluster } from "./client.ts";
import type { Template } from "./manifests.ts";
import { askImage } from "./trial.ts";

/** Runs a real container inside the pod. */
const PROBE = ["sh", "-ec", "install -d -o agent -g agent /home/agent; exec /opt/desk/libexec/probe"];
export const NO_DEVICES = "The cluster offers no /dev/fuse and /dev/net/tun: DESKHAND_KUBE_DEVICES is not set.";
const remedy = "Give the cluster what docs/kubernetes.md lists for Docker inside a sandbox, and restart Deskhand.";

/** `nested` where the cluster has the devices and a probe shows that it works; otherwise `strict`, with the reason. */
export async function chooseProfile(
  cluster: Cluster,
  settings: Omit<Template, "profile">,
  report: Report,
): Promise<Profile> {
  if (settings.devices.length === 0) return { name: "strict", reason: NO_DEVICES, remedy };
  const profile = { name: "nested", reason: null } as const;
  const attempt = () => askImage(cluster, { ...settings, profile }, PROBE);
  const failure = await step(report, "Trying Docker inside a sandbox", attempt).then(() => null, messageOf);
  if (failure === null) return profile;
  return { name: "strict", reason: `Rootless Docker does not run on this cluster: ${failure.slice(0, 400)}`, remedy };
}
