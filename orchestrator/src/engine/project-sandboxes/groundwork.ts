import type { Author, ProjectSettings } from "@deskhand/protocol";
import type { EnvironmentRef, Groundwork } from "@deskhand/protocol/link";
import type { SandboxSpec } from "../../host/runtime/runtime.ts";
import { MAX_PROCESSES } from "../../host/runtime/runtime.ts";
import type { Authority } from "../../services/secrets/authority.ts";
import type { RepositoryRow } from "../../work/projects/tables.ts";

export interface GroundworkDependencies {
  registries: { read(): Promise<Groundwork["registries"]> };
  author(): Promise<Author>;
}

/** What every sandbox of a project is told, whether or not it has a task. */
export async function gatherGroundwork(
  { registries, author }: GroundworkDependencies,
  { resolution, variables, files }: ProjectSettings,
  repositories: Pick<RepositoryRow, "name" | "url" | "baseBranch" | "primary">[],
  environment: EnvironmentRef | null,
): Promise<Groundwork> {
  return {
    resolution,
    variables,
    files,
    environment,
    repositories: repositories.map(({ name, url, baseBranch, primary }) => ({ name, url, baseBranch, primary })),
    author: await author(),
    registries: await registries.read(),
  };
}

/** Adds what stands in for secrets. Only a sandbox that has a placeholder is told to trust the authority. */
export async function withPlaceholders<Given extends Groundwork>(
  authority: Pick<Authority, "certificate">,
  given: Given,
  placeholders: Groundwork["variables"],
): Promise<Given> {
  const own = placeholders.length > 0 ? await authority.certificate() : "";
  const { variables, registries } = given;
  return {
    ...given,
    variables: [...variables, ...placeholders],
    registries: { ...registries, certificates: (registries.certificates ?? "") + own },
  };
}

export function specOf({ cpus, memoryMb, profile }: ProjectSettings): Omit<SandboxSpec, "id"> {
  return { cpus, memoryMb, pids: MAX_PROCESSES, strict: profile === "strict" };
}
