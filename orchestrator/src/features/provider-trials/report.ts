import { cut, type ProviderTrial, type TrialStep, TrialStepName } from "@deskhand/protocol";
import type { Evidence } from "./evidence.ts";
import { activityOf, type Circumstances, judge } from "./verdict.ts";

export type Subject = Pick<ProviderTrial, "provider" | "model" | "agent" | "scripted">;

interface Terms {
  subject: Subject;
  line: string;
  timeoutSeconds: number;
  startedAt: number;
}

const MAX_WARNINGS = 10;

/** Returns a function that turns each look at a test into its report. It remembers when each step passed. */
export function createReporting({ subject, line, timeoutSeconds, startedAt }: Terms) {
  const passedAt = new Map<TrialStepName, number>();
  let outage: { since: number; tokens: number } | undefined;

  return (evidence: Evidence, now: number, serverStops: boolean): ProviderTrial => {
    const { task, usage } = evidence;
    const seconds = Math.round((now - startedAt) / 100) / 10;
    // Between two waits no wait is shown, so only an answer ends an outage.
    if (outage?.tokens !== usage.output) outage = undefined;
    if (task.retry) outage ??= { since: now, tokens: usage.output };
    const outageSeconds = outage && task.retry ? (Math.max(now, Date.parse(task.retry.at)) - outage.since) / 1000 : 0;
    const timeIsUp = seconds >= timeoutSeconds;
    const circumstances: Circumstances = { line, timeoutSeconds, timeIsUp, outageSeconds, serverStops };
    const { passed, failure } = judge(evidence, circumstances);
    for (const name of passed) passedAt.set(name, passedAt.get(name) ?? seconds);

    const steps = TrialStepName.options.map((name): TrialStep => {
      if (passed.includes(name)) return { name, state: "passed", seconds: passedAt.get(name) ?? null, problem: null };
      if (name === failure?.step) return { name, state: "failed", seconds, problem: failure.problem };
      return { name, state: failure ? "skipped" : "waiting", seconds: null, problem: null };
    });
    const state = failure ? "failed" : passed.length === steps.length ? "passed" : "running";
    return {
      ...subject,
      ...{ state, steps, seconds, usage },
      activity: state === "running" ? activityOf(evidence) : null,
      warnings: warningsOf(evidence),
      reply: task.summary && cut(task.summary, 500),
    };
  };
}

/** Leaves out the notices that speak of what the report says already. */
function warningsOf({ entries, task, reason }: Evidence): string[] {
  const causes = [reason, task.retry?.reason, task.needs?.text];
  const texts = entries.flatMap((entry) => (entry.kind === "notice" && entry.level !== "info" ? entry.text : []));
  const isNews = (text: string) => !causes.some((cause) => cause && text.includes(cause));
  return [...new Set(texts)].filter(isNews).slice(0, MAX_WARNINGS);
}
