import type { Assignment } from "@deskhand/protocol/link";
import { eq } from "drizzle-orm";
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
import { type TurnRow, turns } from "../../orchestrator/src/work/turns/tables.ts";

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

/** Concludes the task's turn and opens another. Returns its prompt's id. */
export async function addTurn(world: World, taskId: string, number: number, values: Partial<TurnRow> = {}) {
  const id = `${taskId}-${number}`;
  await world.db.update(turns).set({ state: "concluded" }).where(eq(turns.taskId, taskId));
  const row = { id, promptId: id, taskId, number, attempt: 1, restarted: false, started: true };
  await world.db.insert(turns).values({ ...row, stage: "implementing", ...values });
  return id;
}
