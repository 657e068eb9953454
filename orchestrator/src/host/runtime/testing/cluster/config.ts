import { generateKeyPairSync } from "node:crypto";
import { join } from "node:path";

export const PAUSE_IMAGE = "deskhand.test/pause:test";
/** The node cannot run its programs, as if it had been built on another architecture. */
export const FOREIGN_IMAGE = "deskhand.test/foreign:test";
/** Where pods reach the node. */
export const NODE_ADDRESS = "10.77.0.1";

export interface Layout {
  folder: string;
  images: string;
  cgroup: string;
}

export function kubeconfig(folder: string, port: number, token: string): string {
  const cluster = { server: `https://localhost:${port}`, "certificate-authority": certificateIn(folder) };
  return JSON.stringify({
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name: "test", cluster }],
    users: [{ name: "test", user: { token } }],
    contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
    "current-context": "test",
  });
}

export const certificateIn = (folder: string): string => join(folder, "certificates", "apiserver.crt");

/** The files that node.sh reads, by name. */
export function configFiles(layout: Layout, adminToken: string): Record<string, string> {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const ipam = { type: "host-local", subnet: "10.77.0.0/24", routes: [{ dst: "0.0.0.0/0" }] };
  const bridge = { type: "bridge", bridge: "cni0", isGateway: true, ipam };
  return {
    "accounts.key": privateKey.export({ type: "sec1", format: "pem" }).toString(),
    "tokens.csv": `${adminToken},admin,admin,system:masters\n`,
    "inside.yaml": kubeconfig(layout.folder, 443, adminToken),
    "pods.conflist": JSON.stringify({
      cniVersion: "1.0.0",
      name: "pods",
      plugins: [bridge, { type: "admit-server.mjs" }],
    }),
    "containerd.toml": containerdConfig(layout),
    "kubelet.json": JSON.stringify(kubeletConfig(layout)),
  };
}

function containerdConfig({ folder, images }: Layout): string {
  return `version = 2
root = ${JSON.stringify(images)}
disabled_plugins = ["io.containerd.internal.v1.opt"]
[grpc]
address = "${folder}/containerd.sock"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "${PAUSE_IMAGE}"
restrict_oom_score_adj = true
disable_apparmor = true
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "/run/cni-plugins"
conf_dir = "/run/cni-config"
`;
}

function kubeletConfig({ folder, cgroup }: Layout): object {
  return {
    apiVersion: "kubelet.config.k8s.io/v1beta1",
    kind: "KubeletConfiguration",
    containerRuntimeEndpoint: `unix://${folder}/containerd.sock`,
    cgroupRoot: `/${cgroup}`,
    cgroupDriver: "cgroupfs",
    authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
    authorization: { mode: "AlwaysAllow" },
    volumePluginDir: "/run/volume-plugins",
    resolvConf: "",
    failSwapOn: false,
    makeIPTablesUtilChains: false,
    oomScoreAdj: 0,
    // The disk is the host's, and how full it is says nothing about the cluster.
    imageGCHighThresholdPercent: 100,
    evictionHard: { "nodefs.available": "100Mi" },
    // A lease is renewed four times in its duration.
    nodeLeaseDurationSeconds: 4,
    nodeStatusUpdateFrequency: "2s",
  };
}
