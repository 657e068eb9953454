import type { ProjectSettings } from "@deskhand/protocol";
import type { AssignedAgent, CallInput, EnvironmentRef, Groundwork } from "@deskhand/protocol/link";
import type { Db } from "../../base/db/db.ts";
import { UserError } from "../../base/errors.ts";
import type { SandboxSpec } from "../../host/runtime/runtime.ts";
import { assignedAgent } from "../../services/agents/choice.ts";
import { digest } from "../../services/environments/environments.ts";
import type { Relay } from "../../services/integrations/relay.ts";
import type { Providers } from "../../services/models/providers/providers.ts";
import type { Authority } from "../../services/secrets/authority.ts";
import type { Secrets } from "../../services/secrets/secrets.ts";
import { skillsOf } from "../../services/skills/queries.ts";
import { findSettings, repositoriesOf } from "../../work/projects/queries.ts";
import {
  type GroundworkDependencies,
  gatherGroundwork,
  specOf,
  withPlaceholders,
} from "../project-sandboxes/groundwork.ts";

/** What a project's spare is made from. */
export interface Recipe {
  /** Changes with anything of the project's that a spare could have taken in. */
  key: string;
  spec: Omit<SandboxSpec, "id">;
  groundwork: Groundwork;
  warm: CallInput<"warm">;
}

export interface RecipeDependencies extends GroundworkDependencies {
  db: Db;
  providers: Pick<Providers, "resolve">;
  secrets: Pick<Secrets, "list">;
  authority: Pick<Authority, "certificate">;
  relay: Pick<Relay, "known">;
  environments: { current(projectId: string): Promise<EnvironmentRef | null> };
}

/** It reads only what is stored, since a task waits for it. */
export async function recipeOf(dependencies: RecipeDependencies, projectId: string): Promise<Recipe> {
  const { db, secrets, authority, relay, environments } = dependencies;
  const [settings, repositories, environment, own, relayedTools, skills] = await Promise.all([
    findSettings(db, projectId),
    repositoriesOf(db, projectId),
    environments.current(projectId),
    secrets.list(projectId),
    relay.known(projectId),
    skillsOf(db, projectId),
  ]);
  const plain = await gatherGroundwork(dependencies, settings, repositories, environment);
  const placeholders = own.map(({ name, placeholder }) => ({ name, value: placeholder }));
  const groundwork = await withPlaceholders(authority, plain, placeholders);
  const warm = { resolution: settings.resolution, relayedTools, agent: await usualAgent(dependencies, settings) };
  const key = digest([settings, groundwork, relayedTools, own, skills]);
  return { key, spec: specOf(settings), groundwork, warm };
}

/** Null when the project's own choice cannot be had. A task may still make one that can. */
async function usualAgent({ providers }: RecipeDependencies, settings: ProjectSettings): Promise<AssignedAgent | null> {
  try {
    return assignedAgent(settings, await providers.resolve(settings));
  } catch (error) {
    if (error instanceof UserError) return null;
    throw error;
  }
}
