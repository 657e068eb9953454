import type { Assignment } from "@deskhand/protocol/link";
import {
  type CheckpointerOptions,
  createCheckpointer,
} from "../../desktop-image/src/worker/checkpoints/checkpointer.ts";
import { createWorkspace } from "../../desktop-image/src/worker/workspace/workspace.ts";
import {
  author,
  shell,
  type TestProject,
  type TestTask,
  type World,
} from "../../orchestrator/src/services/checkpoints/testing/world.ts";

export type DeskOptions = Partial<CheckpointerOptions> & Partial<Pick<Assignment, "files" | "startup">>;

/** What `desk` does at a start, with no container. Unless a `home` is given, it is on a new volume. */
export async function startDesk(world: World, task: TestTask, project: TestProject, given: DeskOptions = {}) {
  const { files = [], startup = null, home = await world.newFolder(), ...options } = given;
  const notices: string[] = [];
  const damage: (string | null)[] = [];
  const emit: CheckpointerOptions["emit"] = (event) => {
    if (event.type === "notice") notices.push(event.text);
    if (event.type === "damage") damage.push(event.text);
  };
  const assignment = { ...task, repositories: project.repositories, author, files, startup };
  const stateFolders = () => [".local/share/agent"];
  const base = { assignment, home, emit, stateFolders, storeUrl: task.storeUrl, ...options };
  const checkpointer = createCheckpointer(base);
  const workspace = createWorkspace({ assignment, home, emit, gitUrl: task.gitUrl });
  await workspace.prepare(checkpointer.restore);
  const run = (script: string) => shell(workspace.directory, script, home);
  const { publish, beforeTurn } = workspace;
  return { ...checkpointer, home, notices, damage, run, publish, beforeTurn, woken: () => createCheckpointer(base) };
}
