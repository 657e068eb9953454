import { cut, formatCost, formatCount, type TrialStepName, toolOutput } from "@deskhand/protocol";
import type { Evidence } from "./evidence.ts";
import { JOB_FILE } from "./job.ts";

/** An agent sends up to 30,000 tokens with each request, and the job takes two or three. */
export const MAX_TOKENS = 200_000;
const MAX_DOLLARS = 1;
/** Enough for a brief limit on the rate of requests, where a task would wait for minutes. */
const OUTAGE_SECONDS = 15;

export interface Circumstances {
  /** What the job's file must hold. */
  line: string;
  timeoutSeconds: number;
  timeIsUp: boolean;
  /** From the provider's first failure in a row to the next try. */
  outageSeconds: number;
  serverStops: boolean;
}

export interface Verdict {
  passed: TrialStepName[];
  /** The first step that has not passed, and why it never will. Null while it still may, and when all have. */
  failure: { step: TrialStepName; problem: string } | null;
}

const AWAITING_MODEL = "Waiting for the model.";
const ANOTHER = "Try a more capable model, or another agent.";

export function judge(evidence: Evidence, circumstances: Circumstances): Verdict {
  const { task, entries, answered, file } = evidence;
  const called = entries.some(({ kind }) => kind === "tool" || kind === "question");
  const steps: [TrialStepName, boolean][] = [
    ["reached", answered || called],
    ["called_tool", called],
    ["edited", file?.trim() === circumstances.line],
    ["finished", task.outcome === "completed"],
  ];
  const passed: TrialStepName[] = [];
  for (const [step, holds] of steps) {
    if (!holds) {
      const problem =
        task.outcome === "completed" ? whyUnmet(step, evidence, circumstances) : whyOver(evidence, circumstances);
      return { passed, failure: problem === null ? null : { step, problem } };
    }
    passed.push(step);
  }
  return { passed, failure: null };
}

/** The turn is complete, without this step. */
function whyUnmet(step: TrialStepName, { entries, file }: Evidence, { line }: Circumstances): string {
  if (step === "reached") return "The agent ended its turn with no answer from the model. Try another agent.";
  if (step === "called_tool") {
    return "The model answered without calling a tool, so it cannot do a task. Choose a model that can call tools. On a server of your own, check that the model's chat template has tools, and that its window holds the agent's prompt.";
  }
  if (file === undefined) return `The sandbox did not answer when asked for ${JOB_FILE}. Run the test again.`;
  const found = file === null ? "was not written" : `holds ${JSON.stringify(file)} in place of "${line}"`;
  const last = entries.findLast((entry) => entry.kind === "tool");
  const error =
    last?.tool.status === "failed" && ` Its last call failed: ${JSON.stringify(cut(toolOutput(last), 400))}.`;
  return `The model called a tool, but ${JOB_FILE} ${found}.${error || ""} ${ANOTHER}`;
}

/** Why the turn will not be completed, or null while it may be. */
function whyOver(evidence: Evidence, circumstances: Circumstances): string | null {
  const { task, reason, usage } = evidence;
  const { timeIsUp, timeoutSeconds, outageSeconds, serverStops } = circumstances;
  if (usage.total >= MAX_TOKENS || (usage.cost ?? 0) >= MAX_DOLLARS) {
    return `The test was stopped at its limit of ${formatCount(MAX_TOKENS)} tokens or ${formatCost(MAX_DOLLARS)}, which is far more than the job needs. ${ANOTHER}`;
  }
  if (task.retry && (outageSeconds > OUTAGE_SECONDS || timeIsUp || task.outcome !== null)) {
    return `${task.retry.reason} A task would wait and try again, but a test does not. Check that the provider is up, and run the test again.`;
  }
  if (task.needs?.kind === "question") {
    return `The agent asked a question instead of doing the job: ${JSON.stringify(cut(task.needs.text, 400))}. ${ANOTHER}`;
  }
  if (task.needs?.kind === "failure") return reworded(task.needs.text);
  if (task.outcome !== null) return reworded(reason ?? "The turn was interrupted. Run the test again.");
  if (serverStops) return "The server is stopping. Run the test again when it is back.";
  if (!timeIsUp) return null;
  const activity = activityOf(evidence);
  const why = activity === AWAITING_MODEL ? ": a model with no GPU can take minutes to read an agent's prompt" : "";
  return `The test's ${timeoutSeconds} seconds ran out. ${activity} Run it again with a longer time limit${why}.`;
}

/** Remedies are written for a task, and a test has no project and takes no messages. */
function reworded(reason: string): string {
  return reason
    .replace(/ in the project's Settings → Agent| or ask for less at once/g, "")
    .replace(/(?<=then )send a message to go on/g, "run the test again")
    .replace(/Send a message to (go on|try again)/g, "Run the test again");
}

/** What the test waits for, as a sentence. */
export function activityOf({ task, entries }: Evidence): string {
  const { state, reason } = task.sandbox;
  if (state !== "running") return reason?.replace(/[.…]*$/, ".") ?? "Starting the sandbox.";
  if (task.retry) return `Waiting to ask the provider again. ${task.retry.reason}`;
  if (entries.some((entry) => entry.kind === "message" && entry.delivery === "pending")) return "Starting the agent.";
  const running = entries.some((entry) => entry.kind === "tool" && entry.tool.status === "running");
  return running ? "Waiting for a tool." : AWAITING_MODEL;
}
