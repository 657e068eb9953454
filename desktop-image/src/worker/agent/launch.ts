import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type AgentDescriptor, type AgentSetting, findAgent, type Launch } from "@deskhand/protocol";
import { type AssignedAgent, outwardUrl } from "@deskhand/protocol/link";
import { DESKTOP_FILES, WORK_FOLDERS } from "../../shared/places.ts";
import type { LinkWatch } from "../link/keeper.ts";
import { acrossOutages } from "../link/outages.ts";
import { fetchPackages } from "./packages.ts";

export const STATE_FOLDER = ".local/state/deskhand/agent";
export const START_DEADLINE_MS = 180_000;

export function describeAgent(name: string): AgentDescriptor {
  const descriptor = findAgent(name);
  if (descriptor) return descriptor;
  throw new Error(`This sandbox has no agent called "${name}".`);
}

/** Fetches the agent's packages, and gathers all that its launch follows from but the task's rules. */
export async function settingFor(
  choice: AssignedAgent,
  { link, ...given }: Pick<AgentSetting, "home" | "directory" | "toolsUrl" | "gateUrl"> & { link: LinkWatch },
): Promise<Omit<AgentSetting, "rules">> {
  const { home, directory } = given;
  const stateFolder = join(home, STATE_FOLDER);
  await mkdir(stateFolder, { recursive: true });
  const { model: name, format, limits } = choice;
  return {
    ...given,
    stateFolder,
    // The gateway puts in the real key, outside the sandbox.
    model: { name, format, limits, baseUrl: outwardUrl("model"), key: "placeholder" },
    modules: await acrossOutages(link, () => fetchPackages(describeAgent(choice.name), home)),
    asks: choice.asks ?? false,
    hostedTools: choice.hostedTools ?? false,
    workFolders: WORK_FOLDERS.map((folder) => join(home, folder)).filter(existsSync),
    shell: `${DESKTOP_FILES}/shell/bash`,
    guidance: ["AGENTS.md", "CLAUDE.md"].map((file) => join(directory, file)).find(existsSync),
    command: choice.command ?? "",
  };
}

export async function writeLaunchFiles({ files = {} }: Launch): Promise<void> {
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  }
}
