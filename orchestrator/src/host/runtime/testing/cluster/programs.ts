import { join } from "node:path";
import { ensureCondaPrograms } from "../../../programs/conda.ts";
import { installPackages, missingPackages } from "../../../programs/system-packages.ts";

const VERSION = "1.34";
const PACKAGES = [`kubernetes-server=${VERSION}`, `kubernetes-client=${VERSION}`, "etcd", "cni-plugins"];

/** Installs a cluster's programs if they are missing, and returns their folder. */
export async function ensureClusterPrograms(cache: string): Promise<string> {
  await installPackages(missingPackages({ containerd: "containerd", iptables: "iptables", ip: "iproute2" }), () => {});
  return join(await ensureCondaPrograms(cache, `kubernetes-${VERSION}`, PACKAGES), "bin");
}
