import { type PairingDependencies, pairTask } from "../agents/pairing.ts";
import type { Seats } from "../control/seats.ts";
import type { Db } from "../db/db.ts";
import type { Unit } from "../db/transact.ts";
import { UserError } from "../errors.ts";
import { describeAttachments, inputsOf } from "../files/prompt.ts";
import type { Link } from "../links/link.ts";
import type { Links } from "../links/links.ts";
import { findProject, settingsOf } from "../projects/queries.ts";
import type { Clock } from "../reconciler/clock.ts";
import { lockTask } from "../sandboxes/store.ts";
import { findTask } from "../tasks/queries.ts";
import { workOf } from "../tasks/stages.ts";
import { addNotice, openEntries } from "../threads/entries.ts";
import type { EntryRow } from "../threads/tables.ts";
import { isPaused } from "../usage/limits.ts";
import { decideTurn, type TurnStep } from "./decide.ts";
import { inWords } from "./durations.ts";
import { promptFor } from "./going-on.ts";
import { DESK_KEY_PREFIX } from "./journal.ts";
import { lastTurn } from "./queries.ts";
import { abandonTurn, beginTurn, changeTurn, endTurn, resumeTurn } from "./store.ts";
import type { TurnRow } from "./tables.ts";

interface Dependencies extends PairingDependencies {
  links: Links;
  clock: Clock;
  seats: Pick<Seats, "controlOf">;
  silenceMs: number;
}

/** Returns a function that hands a task's messages to its agent, and says how soon to look again. */
export function createTurnDriver(dependencies: Dependencies): (taskId: string) => Promise<number | undefined> {
  const { db, transact, links, clock, seats, silenceMs } = dependencies;
  // Calls are safe to repeat, but a prompt is costly to write: each link is sent it once.
  const prompted = new WeakMap<Link, string>();

  /** Takes the step if it is only a record, and returns it if it is a call. */
  async function recordOrReturn(unit: Unit, taskId: string): Promise<{ call?: TurnStep; againInMs?: number }> {
    const { state, phase, wanted, crash, attempt } = await lockTask(unit.tx, taskId);
    const stage = workOf((await findTask(unit.tx, taskId)).stage);
    if (!stage || state !== "running" || phase !== "ready" || wanted !== "running" || crash !== null) return {};
    const turn = await lastTurn(unit.tx, taskId);
    const open = await openEntries(unit.tx, taskId);
    const step = decideTurn(turn, open, attempt);
    if (step.do === "begin" && (await isPaused(unit.tx, taskId))) return {};
    if (step.do === "begin") await beginTurn(unit, { taskId, stage, attempt }, turn, step.messages);
    else if (step.do === "resume") await resumeTurn(unit, step.turn, attempt);
    else if (step.do === "abandon") await abandonTurn(unit, step.turn);
    else return { call: step, againInMs: await watchSilence(unit, turn, open) };
    return {};
  }

  async function watchSilence(unit: Unit, turn: TurnRow | undefined, open: EntryRow[]): Promise<number | undefined> {
    const isAsking = open.some(({ detail }) => detail.kind === "question" || detail.kind === "permission");
    if (turn?.state !== "open" || turn.silent || isAsking) return undefined;
    const allowedMs = silenceMs + (turn.started ? 0 : await holdMsOf(unit.tx, turn.taskId));
    const left = allowedMs - (Date.now() - Math.max(turn.activeAt.getTime(), clock.watchingSince().getTime()));
    if (left > 0) return left;
    await changeTurn(unit, turn, { silent: true });
    const text = `The agent has been silent for ${inWords(silenceMs)}. Wait, redirect it or interrupt it.`;
    await addNotice(unit, turn.taskId, "warning", text);
    return undefined;
  }

  /** False when the turn has failed instead, because the settings now name an agent or a model that cannot be had. */
  async function prompt(link: Link, turn: TurnRow): Promise<boolean> {
    if (prompted.get(link) === turn.promptId) return true;
    const agent = await pairTask(dependencies, turn.taskId).catch((error) => fail(turn, error));
    if (!agent) return false;
    await link.call("prompt", { promptId: turn.promptId, agent, ...(await promptFor(db, turn, agent.name)) });
    prompted.set(link, turn.promptId);
    return true;
  }

  async function fail({ taskId, promptId }: TurnRow, error: unknown): Promise<undefined> {
    if (!(error instanceof UserError)) throw error;
    await transact(async (unit) => {
      await lockTask(unit.tx, taskId);
      const turn = await lastTurn(unit.tx, taskId);
      // With `started`, an earlier link took the prompt, and the agent will end it.
      if (turn?.state !== "open" || turn.promptId !== promptId || turn.started) return;
      await endTurn(unit, turn, { outcome: "failed", reason: error.message, changed: false });
    });
  }

  return async (taskId) => {
    const link = links.get(taskId);
    // A paused agent can neither take a message nor speak, so messages wait and its silence is not counted.
    if (!link || seats.controlOf(taskId)?.paused) return undefined;
    const { call, againInMs } = await transact((unit) => recordOrReturn(unit, taskId));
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

/** How long the startup script may keep a prompt from the agent. That is no silence of the agent's. */
async function holdMsOf(db: Db, taskId: string): Promise<number> {
  const { projectId } = await findTask(db, taskId);
  return settingsOf(await findProject(db, projectId)).startupHoldSeconds * 1000;
}
