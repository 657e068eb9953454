import { AgentChoice, type NewTask } from "@deskhand/protocol";
import { eq, max, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { storable } from "../../base/db/text.ts";
import type { Transact } from "../../base/events/transact.ts";
import { atMost } from "../../base/patience.ts";
import { pairUp } from "../../services/agents/choice.ts";
import { attachFiles } from "../../services/files/attach.ts";
import { addTaskFolder } from "../../services/files/tree.ts";
import type { Git } from "../../services/git/context/git.ts";
import type { Providers } from "../../services/models/providers/providers.ts";
import { type LockedBoard, lockBoard } from "../../work/aggregate/lock.ts";
import { want } from "../../work/aggregate/sandbox.ts";
import { addTask, beginAsTrial } from "../../work/aggregate/task.ts";
import { advance, aim } from "../../work/board/board.ts";
import type { Origin } from "../../work/board/workflow.ts";
import { findSettings, repositoriesOf } from "../../work/projects/queries.ts";
import { choiceOf, modelOf } from "../../work/tasks/choice.ts";
import { setDependencies } from "../../work/tasks/dependencies.ts";
import { firstFree, titleOf } from "../../work/tasks/naming.ts";
import { inheritSteering } from "../../work/tasks/steering.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { addMessage } from "../../work/threads/entries.ts";
import type { Spares } from "../spares/spares.ts";
import { checkBase, pinBase } from "./base.ts";
import { type NamingNeeds, surveyNames } from "./names.ts";

export interface CreationDependencies {
  db: Db;
  transact: Transact;
  git: NamingNeeds["git"] & Pick<Git, "refresh" | "findBase">;
  providers: Pick<Providers, "resolve">;
  spares: Pick<Spares, "expect">;
}

/** A slow upstream delays the sandbox, which waits for the fetch, but not the answer to the request. */
const FETCH_WAIT_MS = 10_000;

export async function createTask(
  { db, transact, git, providers, spares }: CreationDependencies,
  projectId: string,
  input: NewTask,
  origin?: Origin,
): Promise<string> {
  const askedAt = new Date();
  const choice = AgentChoice.parse(input);
  const settings = await findSettings(db, projectId);
  const chosen = choiceOf(settings, choice);
  const resolved = await providers.resolve(chosen);
  pairUp({ ...settings, ...chosen }, resolved);
  const model = modelOf(resolved);
  const [repositories] = await Promise.all([
    repositoriesOf(db, projectId),
    input.start && input.waitsFor.length === 0 && spares.expect(projectId),
    atMost(FETCH_WAIT_MS, git.refresh(projectId, { since: origin?.askedAt ?? askedAt })),
  ]);
  const hasRepository = repositories.length > 0;
  const base = input.base === undefined ? null : await checkBase({ db, git }, projectId, input.base);
  // Git is asked before the transaction, which must not hold one connection while it waits for another.
  const deadline = askedAt.getTime() + FETCH_WAIT_MS;
  const naming = await surveyNames({ db, git }, { projectId, pattern: settings.branchPattern, deadline });

  return transact(async (unit) => {
    const board = await lockBoard(unit, projectId);
    const [ours] = await unit.tx
      .select({ number: max(tasks.number) })
      .from(tasks)
      .where(eq(tasks.projectId, projectId));
    const title = storable(input.title ?? titleOf(input.prompt));
    const { number, branch, planFolder } = firstFree(Math.max(naming.highest, ours?.number ?? 0) + 1, title, naming);
    const task = await addTask(board, {
      id: origin?.id,
      creationKey: origin?.creationKey,
      number,
      title,
      choice,
      agent: chosen.agent,
      model,
      createdAt: askedAt,
      // A plan needs a repository to live in.
      skipPlan: input.skipPlan || !hasRepository,
      ...(hasRepository ? { branch: origin?.branch ?? branch, planFolder } : {}),
    });
    const { id } = task;
    if (base) await pinBase(task, base);
    await setDependencies(unit.tx, projectId, id, input.waitsFor);
    if (origin?.branch) {
      await inheritSteering(unit.tx, id, sql`${tasks.projectId} = ${projectId} and ${tasks.branch} = ${origin.branch}`);
    }
    await origin?.prepare?.(task);
    await addMessage(task, {
      author: "person",
      mode: "redirect",
      text: input.prompt,
      attach: () => attachFiles(unit, id, input.attachments),
    });
    if (input.start) await aim(task, "start");
    await advance(board);
    await addTaskFolder(unit, projectId, id);
    return id;
  }, origin?.by);
}

/** A trial of the startup script has the number 0, so a project has one at most. */
export async function createTrial(board: LockedBoard): Promise<string> {
  const task = await addTask(board, { number: 0, title: "Startup script test", skipPlan: true });
  await beginAsTrial(task);
  await want(task, "running");
  return task.id;
}
