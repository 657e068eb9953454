import { setTimeout as sleep } from "node:timers/promises";
import type { Turn } from "./desk.ts";

export const STEP_MS = 10_000;
/** How often a real `desk` sends what the agent has said. */
const PIECE_MS = 100;
const PIECES = 30;
/** From a step's start to its end, when nothing is slow. */
export const BUSY_MS = PIECES * PIECE_MS + 1000;

export interface Activity {
  links: number;
  working: number;
  steps: number;
  /** No agent takes a step while others are being started or pages opened, which is not what is measured. */
  growing: boolean;
  /** Anything that a real desk would have had to recover from. */
  faults: string[];
}

/** An agent in an endless turn. At each step it asks the model, streams a reply, and runs a command. */
export async function keepWorking({ tell, askModel }: Turn, activity: Activity, signal: AbortSignal): Promise<void> {
  const pause = (ms: number) => sleep(ms, undefined, { signal });

  async function step(key: number): Promise<void> {
    const reply = await askModel();
    if (!reply.includes("[DONE]")) activity.faults.push(`The model answered ${reply.slice(0, 200)}`);
    for (let piece = 0; piece < PIECES; piece++) {
      tell({ type: "text", key: `text-${key}`, kind: "reply", delta: `I will look at the totals. ${Date.now()} ` });
      await pause(PIECE_MS);
    }
    const tool = { title: `npm test ${key}`, kind: "execute" as const, diffs: [] };
    tell({ type: "tool", key: `tool-${key}`, tool: { ...tool, status: "running" }, output: "" });
    await pause(1000);
    tell({ type: "tool", key: `tool-${key}`, tool: { ...tool, status: "completed" }, output: "ok\n".repeat(300) });
    activity.steps += 1;
  }

  activity.working += 1;
  await pause(Math.random() * STEP_MS);
  for (let key = 1; ; key++) await Promise.all([activity.growing || step(key), pause(STEP_MS)]);
}
