import type { Task } from "@deskhand/protocol";
import type { Clock } from "../../base/clock.ts";
import { UserError } from "../../base/errors.ts";
import { type PairingDependencies, pairTask } from "../../services/agents/pairing.ts";
import { describeAttachments, inputsOf } from "../../services/files/prompt.ts";
import { isPaused } from "../../services/models/usage/limits.ts";
import { type LockedTask, withTask } from "../../work/aggregate/lock.ts";
import { findSettings } from "../../work/projects/queries.ts";
import type { Link } from "../../work/sandboxes/link.ts";
import { workOf } from "../../work/tasks/stages.ts";
import { addNotice, openEntries } from "../../work/threads/entries.ts";
import type { EntryRow } from "../../work/threads/tables.ts";
import { decideTurn, type TurnStep } from "../../work/turns/decide.ts";
import { inWords } from "../../work/turns/durations.ts";
import { lastTurn, openTurn } from "../../work/turns/queries.ts";
import { abandonTurn, beginTurn, endTurn, markSilent, resumeTurn } from "../../work/turns/store.ts";
import type { TurnRow } from "../../work/turns/tables.ts";
import type { Links } from "../links/links.ts";
import { promptFor } from "./going-on.ts";
import { DESK_KEY_PREFIX } from "./journal-text.ts";

interface Dependencies extends PairingDependencies {
  links: Links;
  clock: Clock;
  seats: { controlOf(taskId: string): Task["control"] };
  silenceMs: number;
}

/** Returns a function that hands a task's messages to its agent, and says how soon to look again. */
export function createTurnDriver(dependencies: Dependencies): (taskId: string) => Promise<number | undefined> {
  const { db, transact, links, clock, seats, silenceMs } = dependencies;
  // Calls are safe to repeat, but a prompt is costly to write: each link is sent it once.
  const prompted = new WeakMap<Link, string>();

  /** Takes the step if it is only a record, and returns it if it is a call. */
  async function recordOrReturn(task: LockedTask): Promise<{ call?: TurnStep; againInMs?: number }> {
    const { state, phase, wanted, crash, attempt } = task.sandbox;
    const stage = workOf((await task.read()).stage);
    if (!stage || state !== "running" || phase !== "ready" || wanted !== "running" || crash !== null) return {};
    const turn = await lastTurn(task.tx, task.id);
    const open = await openEntries(task.tx, task.id);
    const step = decideTurn(turn, open, attempt);
    if (step.do === "begin" && (task.sandbox.rewinding || (await isPaused(task.tx, task.id)))) return {};
    if (step.do === "begin") await beginTurn(task, { stage, attempt }, turn, step.messages);
    else if (step.do === "resume") await resumeTurn(task, step.turn, attempt, step.exchange);
    else if (step.do === "abandon") await abandonTurn(task, step.turn);
    else return { call: step, againInMs: await watchSilence(task, turn, open) };
    return {};
  }

  async function watchSilence(
    task: LockedTask,
    turn: TurnRow | undefined,
    open: EntryRow[],
  ): Promise<number | undefined> {
    const isAsking = open.some(({ detail }) => detail.kind === "question" || detail.kind === "permission");
    if (turn?.state !== "open" || turn.silent || isAsking) return undefined;
    // The startup script may keep a prompt from the agent for a while. That is no silence of the agent's.
    const holdSeconds = turn.started ? 0 : (await findSettings(task.tx, task.projectId)).startupHoldSeconds;
    const allowedMs = silenceMs + holdSeconds * 1000;
    const left = allowedMs - (Date.now() - Math.max(turn.activeAt.getTime(), clock.watchingSince().getTime()));
    if (left > 0) return left;
    await markSilent(task, turn);
    const text = `The agent has been silent for ${inWords(silenceMs)}. Wait, redirect it or interrupt it.`;
    await addNotice(task, "warning", text);
    return undefined;
  }

  /** False when the turn has failed instead, because the settings now name an agent or a model that cannot be had. */
  async function prompt(link: Link, turn: TurnRow): Promise<boolean> {
    if (prompted.get(link) === turn.promptId) return true;
    const agent = await pairTask(dependencies, turn.taskId).catch((error) => fail(turn, error));
    if (!agent) return false;
    await link.call("prompt", { promptId: turn.promptId, agent, ...(await promptFor(db, turn, agent)) });
    prompted.set(link, turn.promptId);
    return true;
  }

  async function fail({ taskId, promptId }: TurnRow, error: unknown): Promise<undefined> {
    if (!(error instanceof UserError)) throw error;
    await withTask(transact, taskId, async (task) => {
      const turn = await openTurn(task.tx, task.id);
      // With `started`, an earlier link took the prompt, and the agent will end it.
      if (turn?.promptId !== promptId || turn.started) return;
      await endTurn(task, turn, { outcome: "failed", reason: error.message, changed: false });
    });
  }

  return async (taskId) => {
    const link = links.get(taskId);
    // A paused agent can neither take a message nor speak, so messages wait and its silence is not counted.
    if (!link || seats.controlOf(taskId)?.paused) return undefined;
    const { call, againInMs } = await withTask(transact, taskId, recordOrReturn);
    // `desk` ends only a turn that it knows of, so one that is to be cancelled is prompted first.
    if ((call?.do === "prompt" || call?.do === "cancel") && !call.turn.started && !(await prompt(link, call.turn))) {
      return undefined;
    }
    if (call?.do === "cancel") await link.call("cancel", { promptId: call.turn.promptId });
    if (call?.do === "permit") {
      const { key, id } = call.request;
      await link.call("answer", { key: key.slice(DESK_KEY_PREFIX.length), messageId: id, text: call.decision });
    }
    if (call?.do === "answer") {
      const key = call.question.key.slice(DESK_KEY_PREFIX.length);
      const { id, detail } = call.message;
      const text = [call.message.text, describeAttachments(detail)].filter(Boolean).join("\n\n");
      await link.call("answer", { key, messageId: id, text, inputs: inputsOf(detail) });
    }
    return againInMs;
  };
}
