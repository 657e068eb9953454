import { listOf, type PullRequest, plural, type Task } from "@deskhand/protocol";
import { oneLine, plain, quote } from "../../base/untrusted.ts";
import type { Discussion, ForgeCheck, Remark } from "../../services/forges/clients/client.ts";
import { instead } from "../../services/forges/clients/errors.ts";
import { workOf } from "../../work/tasks/stages.ts";
import { code } from "../plans/comments.ts";
import { UNTRUSTED } from "./untrusted.ts";

/** Something on a pull request for the agent to act on. The key is what makes it go once. */
export type Feedback = { key: string } & (
  | { kind: "check"; check: ForgeCheck }
  | { kind: "remark"; remark: Remark }
  /** `text` is the project's prompt for a conflict. */
  | { kind: "conflict"; text: string }
);

export type Step = { do: "nothing" } | { do: "send" } | { do: "hold"; reason: string };

interface Standing {
  task: Pick<Task, "stage" | "settled" | "needs"> & { sandbox: Pick<Task["sandbox"], "state"> };
  rounds: number;
  maxRounds: number;
  /** A person has said to send it. */
  released: boolean;
  /** The agent has had all of it before, so it goes again only if a person says so. */
  repeated?: boolean;
}

const MAX_LOGS = 5;
const MAX_REMARKS = 50;
const LOG_LENGTH = 12_000;
const REMARK_LENGTH = 8000;

export function decide(feedback: Feedback[], { task, rounds, maxRounds, released, repeated }: Standing): Step {
  if (feedback.length === 0 || workOf(task.stage) !== "implementing") return { do: "nothing" };
  if (released) return { do: "send" };
  // What the agent is doing may mend it, and what comes meanwhile makes one round.
  if (!task.settled) return { do: "nothing" };
  // The agent could do nothing with it, and a person has been called already.
  if (task.needs && ["failure", "push", "budget"].includes(task.needs.kind)) return { do: "nothing" };
  const have = feedback.length === 1 ? "has" : "have";
  if (repeated)
    return { do: "hold", reason: `${sumUp(feedback)} ${have} been to the agent, which made no new commit.` };
  const hold = (why: string): Step => ({
    do: "hold",
    reason: `${sumUp(feedback)} ${have} not gone to the agent, ${why}.`,
  });
  if (task.sandbox.state === "stopped") return hold("because the task is stopped");
  if (maxRounds === 0) return hold("because this server sends feedback only when asked");
  if (rounds >= maxRounds) return hold(`which has had ${plural(rounds, "round")} of feedback`);
  return { do: "send" };
}

function sumUp(feedback: Feedback[]): string {
  const nouns = { check: "failed check", remark: "review comment", conflict: "conflict" };
  const parts = Object.entries(nouns).flatMap(([kind, noun]) => {
    const count = feedback.filter((each) => each.kind === kind).length;
    return count === 0 ? [] : plural(count, noun);
  });
  return listOf(parts);
}

/** What fits in one message. Further comments make the next round. */
export function oneRound(feedback: Feedback[]): Feedback[] {
  const later = feedback.filter(({ kind }) => kind === "remark").slice(MAX_REMARKS);
  return feedback.filter((each) => !later.includes(each));
}

export async function writeFeedback(name: string, feedback: Feedback[]): Promise<string> {
  const blocks: string[] = [];
  let logs = 0;
  for (const each of feedback) {
    if (each.kind === "conflict") blocks.push(each.text);
    if (each.kind === "remark") {
      const { author, text, place } = each.remark;
      const where = place ? `On ${code(oneLine(place.path, 500))}${place.line ? `, line ${place.line}` : ""}:\n` : "";
      blocks.push(`A review comment by ${code(oneLine(author.login, 100))}:\n${quote(where + text, REMARK_LENGTH)}`);
    }
    if (each.kind === "check") {
      const { name, summary, url } = each.check;
      blocks.push(`A check failed:\n${quote([name, summary, url].filter(Boolean).join("\n"), 3000)}`);
      // GitHub keeps logs on another host, which a firewall may shut out for good.
      const log = logs < MAX_LOGS ? await each.check.log?.().catch(instead(null, "unreachable", "invalid")) : null;
      if (!log?.trim()) continue;
      logs++;
      blocks.push(`The end of its log:\n${quote(endOf(log), LOG_LENGTH)}`);
    }
  }
  const close = "Mend what needs mending, check it and commit. Your commits are pushed to the pull request.";
  return [`The pull request ${name} has ${sumUp(feedback)}.`, UNTRUSTED, ...blocks, close].join("\n\n");
}

/** Jobs stamp each line with the time, and GitHub's go on to clean up at length after the error. */
function endOf(log: string): string {
  const text = plain(log).replace(/^\d{4}-\d\d-\d\dT[\d:.]+Z /gm, "");
  const error = text.lastIndexOf("##[error]");
  return (error < 0 ? text : text.slice(0, error + 1000)).slice(-LOG_LENGTH);
}

export function reviewOf(verdicts: Discussion["verdicts"]): PullRequest["review"] {
  const standing = [...new Map(verdicts.map(({ author, verdict }) => [author.id, verdict])).values()];
  return (["changes_requested", "approved"] as const).find((verdict) => standing.includes(verdict)) ?? "none";
}
