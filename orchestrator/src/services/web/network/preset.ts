import type { RegistryPreset } from "@deskhand/protocol";

/** Each with the hosts that a pull is sent on to, for its token and its layers. */
const containers = {
  "Docker Hub": [
    "registry-1.docker.io",
    "auth.docker.io",
    "index.docker.io",
    "production.cloudflare.docker.com",
    "production.cloudfront.docker.com",
  ],
  GitHub: ["ghcr.io", "pkg-containers.githubusercontent.com"],
  Quay: ["quay.io", "*.quay.io"],
  Microsoft: ["mcr.microsoft.com", "*.data.mcr.microsoft.com"],
};

export const containerRegistries: RegistryPreset = Object.entries(containers).map(([name, hosts]) => ({
  kind: "container",
  name,
  hosts,
}));
