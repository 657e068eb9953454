import { cut, findAgent, frameStage } from "@deskhand/protocol";
import type { AssignedAgent } from "@deskhand/protocol/link";
import { and, desc, eq, lt } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { type Nudge, type TurnRow, turns } from "../../work/turns/tables.ts";
import { paragraphs, writePrompt } from "./prompt.ts";

type Prompt = Awaited<ReturnType<typeof writePrompt>>;

const nudges: Record<Nudge, string> = {
  length:
    "Your last reply was cut off at its limit of length. Go on from where it stopped, without repeating it. If it was a call of a tool, make it again in smaller parts.",
  unfinished: "Your last reply did not arrive whole. Go on from where you were.",
  empty: "Your last reply was empty. Do what you were asked, or say why you cannot.",
  outage: "The model provider failed for a moment. Go on from where you were.",
};

const MAX_LOST_TURNS = 20;
const USUAL_QUOTE = 20_000;

/** A turn's prompt, given what went wrong before it: only a word to go on, or with the prompts that the agent has lost. */
export async function promptFor(db: Db, turn: TurnRow, agent: AssignedAgent): Promise<Prompt> {
  const own = await writePrompt(db, turn);
  const lost: Prompt[] = [];
  if (!turn.answered) for (const earlier of await unansweredBefore(db, turn)) lost.push(await writePrompt(db, earlier));
  // A prompt that was refused for its size must not be refused again with every later one: about a quarter of the window.
  const room = agent.limits?.context ?? USUAL_QUOTE;
  const quote = ({ text }: Prompt) =>
    `This was sent to you earlier, and never reached the model: ${JSON.stringify(cut(text, room))}`;

  if (findAgent(agent.name)?.forgetsUnanswered && !turn.answered) {
    const inputs = [...lost, own].flatMap((prompt) => prompt.inputs ?? []);
    // To try again is to send the same prompt again.
    const { text } = (turn.retries > 0 && lost.pop()) || own;
    return { ...own, inputs, text: paragraphs(...lost.map(quote), text) };
  }
  // Any other agent needs them only in a new conversation, as when the model was changed.
  const preamble = paragraphs(own.preamble, ...lost.map(quote));
  const nudge = turn.nudging && turn.nudges.at(-1);
  if (!nudge) return { ...own, preamble };
  const text = `From Deskhand:\n${nudges[nudge]}\n\n${frameStage(turn.stage)}`;
  return { ...own, preamble: paragraphs(preamble, own.text), text, inputs: [] };
}

/** The turns just before this one that failed with no reply from the model, oldest first, and without their retries. */
async function unansweredBefore(db: Db, { taskId, number }: TurnRow): Promise<TurnRow[]> {
  const earlier = await db
    .select()
    .from(turns)
    .where(and(eq(turns.taskId, taskId), lt(turns.number, number), eq(turns.abandoned, false)))
    .orderBy(desc(turns.number))
    .limit(MAX_LOST_TURNS);
  const heard = earlier.findIndex(({ outcome, answered }) => answered || outcome !== "failed");
  return earlier
    .slice(0, heard < 0 ? undefined : heard)
    .filter(({ started, retries }) => started && retries === 0)
    .reverse();
}
