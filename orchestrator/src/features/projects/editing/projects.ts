import type {
  Actor,
  Applied,
  NewProject,
  NewRepository,
  Project,
  ProjectChange,
  ProjectYaml,
  RepositoryChange,
  Subject,
} from "@deskhand/protocol";
import type { Clock } from "../../../base/clock.ts";
import type { Db } from "../../../base/db/db.ts";
import type { Bus } from "../../../base/events/bus.ts";
import type { Transact } from "../../../base/events/transact.ts";
import type { Vault } from "../../../base/vault.ts";
import type { Git } from "../../../services/git/context/git.ts";
import type { Providers } from "../../../services/models/providers/providers.ts";
import type { Workflow } from "../../../work/board/workflow.ts";
import type { StartupScripts } from "../../startup/startup.ts";

/**
 * `project` and `repository` are each an id or a name. Every change is whole, or leaves nothing behind.
 * With a `subject`, a list holds what they may see, and a change is held to `asAllowed`.
 */
export interface Projects {
  list(subject?: Subject): Promise<Project[]>;
  show(project: string): Promise<Project>;
  /** Mirrors each repository first. Refuses a name that is taken with `project_exists`. */
  create(input: NewProject, by: Actor): Promise<Project>;
  update(project: string, change: ProjectChange, by: Actor, subject?: Subject): Promise<Project>;
  remove(project: string, by: Actor): Promise<void>;
  addRepository(project: string, input: NewRepository, by: Actor, subject?: Subject): Promise<Project>;
  updateRepository(
    project: string,
    repository: string,
    change: RepositoryChange,
    by: Actor,
    subject?: Subject,
  ): Promise<Project>;
  removeRepository(project: string, repository: string, by: Actor): Promise<Project>;
  /** Creates or updates the project that the YAML names. Applying the same text again changes nothing. */
  apply(input: ProjectYaml, by: Actor, subject?: Subject): Promise<Applied>;
  exportYaml(project: string): Promise<string>;
}

export interface ProjectsDependencies {
  db: Db;
  bus: Bus;
  transact: Transact;
  vault: Vault;
  clock: Pick<Clock, "now">;
  git: Git;
  providers: Pick<Providers, "list" | "resolve">;
  workflow: Pick<Workflow, "create" | "removeAll">;
  startup: Pick<StartupScripts, "read">;
  setup: Pick<StartupScripts, "read">;
}
