import { once } from "node:events";
import { UserError } from "../../base/errors.ts";
import type { Settings } from "../../base/settings/settings.ts";
import {
  type GroundworkDependencies,
  gatherGroundwork,
  specOf,
  withPlaceholders,
} from "../../engine/project-sandboxes/groundwork.ts";
import type { ProjectSandboxes } from "../../engine/project-sandboxes/project-sandboxes.ts";
import { followScript, isAlive } from "../../engine/project-sandboxes/scripts.ts";
import type { Environments } from "../../services/environments/environments.ts";
import type { Archive } from "../../services/environments/tables.ts";
import type { Authority } from "../../services/secrets/authority.ts";
import type { Secrets } from "../../services/secrets/secrets.ts";
import type { ProjectWeb } from "../../services/web/gateway/project-web.ts";
import type { Registries } from "../../services/web/network/registries.ts";
import type { Link } from "../../work/sandboxes/link.ts";
import type { BuildLog } from "./build-log.ts";
import type { Recipe } from "./recipe.ts";

export interface BuilderNeeds extends GroundworkDependencies {
  registries: Pick<Registries, "read" | "learn">;
  projectSandboxes: Pick<ProjectSandboxes, "open">;
  projectWeb: Pick<ProjectWeb, "onRefusal">;
  environments: Pick<Environments, "archives">;
  secrets: Pick<Secrets, "placeholders">;
  authority: Pick<Authority, "certificate">;
  settings: Pick<Settings, "buildMinutes">;
}

interface Build {
  recipe: Recipe;
  log: BuildLog;
  signal: AbortSignal;
  /** Records the archive, or throws. */
  keep(archive: Archive): Promise<void>;
}

const STEPS = {
  setup: "Running the setup script.",
  startup: "Running the startup script, whose servers are then ended.",
  toolchains: "Installing the toolchains that the repositories name.",
  none: "",
};

/** One build, in a sandbox of its own that has no agent. The sandbox is gone when this ends. */
export async function runBuilder(needs: BuilderNeeds, { recipe, log, signal, keep }: Build): Promise<void> {
  const { projectId, settings, repositories, source, script } = recipe;
  signal.throwIfAborted();
  const learning = needs.registries.learn(recipe.toolchains, (name) =>
    log.say(`Waiting for the server to learn the address of the registry for ${name}.`),
  );
  const failures = await Promise.race([learning, once(signal, "abort").then(() => [])]);
  for (const { reason } of failures) log.say(reason);
  const plain = await gatherGroundwork(needs, settings, repositories, null);
  const groundwork = await withPlaceholders(needs.authority, plain, await needs.secrets.placeholders(projectId));
  signal.throwIfAborted();

  log.say("Starting a clean sandbox.");
  const sandbox = needs.projectSandboxes.open(projectId, specOf(settings), ["git", "web", "secrets"]);
  let removing: Promise<void> | undefined;
  // This closes the link, which ends whichever step is under way.
  const remove = () => (removing ??= sandbox.remove());
  signal.addEventListener("abort", remove);
  const stopListening = needs.projectWeb.onRefusal(sandbox.id, log.say);
  try {
    const link = await sandbox.link;
    try {
      if (repositories.length > 0) log.say("Checking out the base branch.");
      await link.call("ground", groundwork, Math.ceil(needs.settings.buildMinutes * 60_000));
      log.say(STEPS[source]);
      const { failure } = await followScript(link.stream("setup"), { script, standsIn: source === "startup" }, log);
      if (failure !== null) throw new UserError("setup_failed", failure);
      log.say("Saving the environment.");
      await needs.environments.archives.receive(archiveOf(link), keep);
    } catch (error) {
      if (error instanceof UserError || (await isAlive(link))) throw error;
      const advice = "If it ran out of memory, raise the project's memory limit. Then build again.";
      throw new UserError("builder_lost", `The sandbox ended before the build did. ${advice}`);
    }
  } finally {
    stopListening();
    await remove();
  }
}

async function* archiveOf(link: Link): AsyncGenerator<Buffer> {
  yield* link.stream("environment").end();
  // A stream that is cut with its link can end as a whole one does.
  await link.call("heartbeat", {});
}
