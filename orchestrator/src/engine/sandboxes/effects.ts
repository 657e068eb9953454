import { storableStrings } from "../../base/db/text.ts";
import type { Runtime } from "../../host/runtime/runtime.ts";
import { findSettings } from "../../work/projects/queries.ts";
import type { Effect } from "../../work/sandboxes/decide.ts";
import type { Link } from "../../work/sandboxes/link.ts";
import type { SandboxChange } from "../../work/sandboxes/states.ts";
import type { SandboxRow } from "../../work/sandboxes/tables.ts";
import { findTask } from "../../work/tasks/queries.ts";
import type { Links } from "../links/links.ts";
import { specOf } from "../project-sandboxes/groundwork.ts";
import type { ProjectSandboxes } from "../project-sandboxes/project-sandboxes.ts";
import { type AssignmentDependencies, prepareAssignment } from "./assignment.ts";
import type { SandboxWorld } from "./reconcile.ts";

interface Dependencies extends AssignmentDependencies {
  runtime: Runtime;
  links: Links;
  projectSandboxes: Pick<ProjectSandboxes, "hasLink" | "takeLink">;
  frames: { keep(taskId: string, link: Link): Promise<void> };
}

const SAVE_TIMEOUT_MS = 10 * 60_000;

export function createEffects(dependencies: Dependencies): SandboxWorld["perform"] {
  const { db, runtime, links, frames, projectSandboxes } = dependencies;

  function linkOf(taskId: string): Link {
    const link = links.get(taskId);
    if (!link) throw new Error("The link to the sandbox is down");
    return link;
  }

  /** The link goes first, so that nothing more is taken from a sandbox that is being ended. */
  const unlinked = (end: (id: string) => Promise<void>) => (id: string, sandbox: SandboxRow) => {
    links.drop(sandbox.taskId);
    return end(id);
  };

  async function save({ taskId, attempt }: SandboxRow): Promise<SandboxChange> {
    const link = linkOf(taskId);
    // A final save ends the agent, so a late job must not make one in a later attempt.
    const status = links.status(taskId);
    if (status.kind !== "up" || status.attempt !== attempt) throw new Error("The sandbox has restarted");
    const [, reply] = await Promise.all([
      frames.keep(taskId, link),
      link.call("save", { final: true }, SAVE_TIMEOUT_MS),
    ]);
    return { unsaved: JSON.parse(JSON.stringify(reply.unsaved), storableStrings) };
  }

  const effects: Record<Exclude<Effect, "save">, (id: string, sandbox: SandboxRow) => Promise<void>> = {
    async launch(id, { taskId }) {
      links.drop(taskId);
      if (projectSandboxes.hasLink(id)) return;
      const settings = await findSettings(db, (await findTask(db, taskId)).projectId);
      await runtime.create({ id, ...specOf(settings) });
      await runtime.start(id);
    },
    async connect(id, { taskId }) {
      const { projectId } = await findTask(db, taskId);
      await links.connect({ taskId, projectId }, id, projectSandboxes.takeLink(id));
    },
    async assign(_id, sandbox) {
      const link = linkOf(sandbox.taskId);
      await link.call("assign", await prepareAssignment(dependencies, sandbox));
      links.assigned(sandbox.taskId, sandbox.attempt);
    },
    stop: unlinked((id) => runtime.stop(id)),
    removeContainer: unlinked((id) => runtime.removeContainer(id)),
    destroy: unlinked((id) => runtime.remove(id)),
  };

  return async (effect, sandbox) => {
    if (effect === "save") return save(sandbox);
    if (sandbox.id !== null) await effects[effect](sandbox.id, sandbox);
    return undefined;
  };
}
