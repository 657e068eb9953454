import type { AssignedAgent } from "@deskhand/protocol/link";
import type { Db } from "../../base/db/db.ts";
import type { Transact } from "../../base/events/transact.ts";
import { withTask } from "../../work/aggregate/lock.ts";
import { recordPairing } from "../../work/aggregate/task.ts";
import { findProject, settingsOf } from "../../work/projects/queries.ts";
import { choiceOf, modelOf } from "../../work/tasks/choice.ts";
import { findTask } from "../../work/tasks/queries.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import { addNotice } from "../../work/threads/entries.ts";
import type { Providers } from "../models/providers/providers.ts";
import { windowWarnings } from "../models/providers/window.ts";
import { agentNamed, assignedAgent } from "./choice.ts";

export interface PairingDependencies {
  db: Db;
  transact: Transact;
  providers: Pick<Providers, "refresh">;
}

type Model = NonNullable<TaskRow["model"]>;

/**
 * Works out a task's agent and model from the present settings, as its sandbox starts and before each prompt.
 * It records them, which is what the gateways hold the task to, and tells the thread of a change or of too
 * small a window.
 */
export async function pairTask(
  { db, transact, providers }: PairingDependencies,
  taskId: string,
): Promise<AssignedAgent> {
  const { projectId, choice, reviewOf } = await findTask(db, taskId);
  const settings = settingsOf(await findProject(db, projectId));
  const chosen = choiceOf(settings, choice);
  const resolved = await providers.refresh(chosen);
  // A reviewer has nobody to ask.
  const permissions = reviewOf ? "free" : settings.permissions;
  const assigned = assignedAgent({ ...settings, ...chosen, permissions }, resolved);
  const model = modelOf(resolved);
  const agent = agentNamed(chosen.agent);

  await withTask(transact, taskId, async (task) => {
    const before = await task.read();
    const sameModel = before.model?.provider === model.provider && before.model.name === model.name;
    if (!sameModel || before.agent !== chosen.agent) await recordPairing(task, { model, agent: chosen.agent });
    if (before.model && !sameModel) {
      await addNotice(task, before.model.scripted ? "warning" : "info", describeSwitch(before.model, model));
    }
    if (before.agent && before.agent !== chosen.agent) {
      await addNotice(task, "info", `The agent is now ${agent.label}.`);
    }
    for (const { key, text } of windowWarnings(resolved, [agent])) {
      await addNotice(task, "warning", text, key);
    }
  });

  return assigned;
}

function describeSwitch(before: Model, now: Model): string {
  const nameOf = ({ scripted, name, provider }: Model) =>
    scripted ? "the scripted model" : `${name} from ${JSON.stringify(provider)}`;
  const cost = before.scripted ? " Its provider may charge for what the task uses from here on." : "";
  return `The task now uses ${nameOf(now)}, in place of ${nameOf(before)}.${cost}`;
}
