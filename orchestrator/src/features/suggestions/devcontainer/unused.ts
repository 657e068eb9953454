import { languageOf, toolchainFileAt } from "@deskhand/protocol/toolchains";

const REASONS: [keys: string[], why: string][] = [
  [
    ["image", "build", "dockerFile", "context"],
    "Every sandbox starts from Deskhand's own image. Install what else you need in the setup script.",
  ],
  [
    ["dockerComposeFile", "service", "runServices"],
    'A sandbox is one container. To run services inside it, add "docker compose up -d" to the startup script.',
  ],
  [["initializeCommand"], "It is meant for the host, where Deskhand runs nothing of a repository's."],
  [["customizations", "extensions", "settings"], "It is for another editor."],
  [["remoteUser", "containerUser", "updateRemoteUserUID"], "Everything runs as the user agent."],
  [["mounts", "workspaceMount", "workspaceFolder"], "A sandbox mounts nothing, and its checkouts are in ~/repos."],
  [["runArgs", "privileged", "capAdd", "securityOpt", "init"], "A repository cannot change how a sandbox is confined."],
  [["hostRequirements"], "A sandbox's limits are among the project's settings."],
  [["secrets"], "Add them to the project's secrets."],
];

export function keyFault(key: string, value: string, file: string): string {
  if (key === "image" && languageOf(value) && toolchainFileAt(file)) {
    return "Only its language is installed. Install what else you need in the setup script.";
  }
  return REASONS.find(([keys]) => keys.includes(key))?.[1] ?? "A sandbox has nothing that corresponds to it.";
}

const IN_THE_IMAGE = ["common-utils", "git", "git-lfs", "github-cli", "docker-in-docker", "desktop-lite"];

/** Nothing for a language that is among the toolchains. */
export function featureFault(feature: string, file: string): string | undefined {
  const name = feature.split("/").at(-1)?.split(/[:@]/)[0] ?? "";
  if (languageOf(feature)) {
    return toolchainFileAt(file)
      ? undefined
      : "Toolchains are read only from .devcontainer/devcontainer.json or .devcontainer.json.";
  }
  if (IN_THE_IMAGE.includes(name)) return "Every sandbox has this already.";
  return "Only features that name a language are installed. Install this one in the setup script.";
}
