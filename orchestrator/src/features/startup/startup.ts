import { normalizeText, type ScriptChange, type Startup, type StartupVersion } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import { conflict } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import { atMost } from "../../base/patience.ts";
import { type Git, SPECS_BRANCH, SPECS_REF, upstreamRef } from "../../services/git/context/git.ts";
import { findProject, repositoriesOf } from "../../work/projects/queries.ts";
import type { ScriptKind } from "../../work/projects/scripts.ts";
import type { ProjectRow, RepositoryRow } from "../../work/projects/tables.ts";
import { changesOfScript, scriptAt } from "./versions.ts";

/** One of a project's two scripts. `project` is an id or a name. */
export interface StartupScripts {
  /** As the mirror has it now. A task passes the primary repository that it pinned. */
  read(project: string, pinned?: RepositoryRow): Promise<Startup>;
  /** Fetches first. Past `patienceMs` it answers from the mirror, and the fetch announces what it then finds. */
  show(project: string, patienceMs?: number): Promise<Startup>;
  /** Commits and pushes. `seen` is the `commit` of the version that was edited. */
  save(project: string, change: ScriptChange): Promise<Startup>;
  history(project: string): Promise<StartupVersion[]>;
}

const HISTORY_LENGTH = 50;

export function createScripts({ db, bus, git }: { db: Db; bus: Bus; git: Git }, kind: ScriptKind): StartupScripts {
  const { name, path, fallback } = kind;

  async function find(idOrName: string): Promise<{ project: ProjectRow; primary: RepositoryRow | undefined }> {
    const project = await findProject(db, idOrName);
    return { project, primary: (await repositoriesOf(db, project.id))[0] };
  }

  function fromYaml(project: ProjectRow): Pick<Startup, "source" | "script"> {
    const script = project[fallback];
    return script === null ? { source: "none", script: "" } : { source: "yaml", script };
  }

  async function readAt(project: ProjectRow, primary: RepositoryRow, head: string | null): Promise<Startup> {
    const [script, changes, copy] = await Promise.all([
      head === null ? null : scriptAt(git, primary, path, head),
      head === null ? [] : changesOfScript(git, primary, path, head, 1),
      scriptAt(git, primary, path, upstreamRef(primary.baseBranch)),
    ]);
    return {
      ...(script === null ? fromYaml(project) : { source: "branch", script }),
      commit: changes[0]?.commit ?? null,
      copyOnCodeBranch: copy !== null,
    };
  }

  async function read(idOrName: string, pinned?: RepositoryRow): Promise<Startup> {
    const { project, primary: current } = await find(idOrName);
    const primary = pinned ?? current;
    if (!primary) return { ...fromYaml(project), commit: null, copyOnCodeBranch: false };
    return readAt(project, primary, await git.resolve(primary, SPECS_REF));
  }

  return {
    read,

    async show(idOrName, patienceMs = 15_000) {
      const { id } = await findProject(db, idOrName);
      await atMost(patienceMs, git.refresh(id));
      return read(id);
    },

    async save(idOrName, change) {
      const { project, primary } = await find(idOrName);
      if (!primary) {
        throw conflict("no_repository", `The ${name} script is kept in the primary repository. Attach one first.`);
      }
      const script = normalizeText(change.script);
      const head = await git.commitSpecs(primary, {
        files: { [path]: script },
        message: `Update the ${name} script`,
        async check(head) {
          const current = await readAt(project, primary, head);
          // A save that is repeated, because its answer was lost, overwrites nothing.
          if (current.commit === change.seen || (current.source === "branch" && current.script === script)) return;
          const message = `The ${name} script changed on ${SPECS_BRANCH} since you opened it. Compare the two, then save again.`;
          throw conflict(`${name}_changed`, message, current);
        },
      });
      bus.publish({ type: "changed", topic: "startup", id: project.id });
      return readAt(project, primary, head);
    },

    async history(idOrName) {
      const { primary } = await find(idOrName);
      const head = primary && (await git.resolve(primary, SPECS_REF));
      if (!primary || !head) return [];
      const versions: StartupVersion[] = [];
      for (const change of await changesOfScript(git, primary, path, head, HISTORY_LENGTH)) {
        versions.push({ ...change, script: (await scriptAt(git, primary, path, change.commit)) ?? "" });
      }
      return versions;
    },
  };
}
