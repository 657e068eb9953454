import {
  describeUnfinished,
  describeUnmetChecks,
  type Finding,
  FindingLevel,
  isGrave,
  isPending,
  listOf,
  type ProjectCheck,
  plural,
  type Summary,
  shortId,
  type Task,
} from "@deskhand/protocol";
import { oneLine } from "../../base/untrusted.ts";
import { isBlamed } from "../checks/decide.ts";
import { covers } from "./own-runs.ts";
import { admissionIn, claimIn, objectionIn } from "./words.ts";

export interface Grounds extends Pick<Summary, "seen" | "reported"> {
  task: Pick<Task, "stage" | "outcome" | "conflict">;
  /** The checks that it should have passed. */
  wanted: Pick<ProjectCheck, "name">[];
  /** Replies since a person last wrote, oldest first. A later turn that Deskhand began must not bury them. */
  onMerging: string[];
}

const MAX_QUOTE = 400;

function found(kind: Finding["kind"], level: FindingLevel, text: string, quote: string | null = null): Finding[] {
  return [{ kind, level, text, quote: quote && oneLine(quote, MAX_QUOTE) }];
}

const failing = ({ checks }: Summary["seen"]) => checks.filter(({ state, stale }) => state === "failed" && !stale);

function ofChecks({ wanted, seen }: Grounds): Finding[] {
  if (wanted.length === 0) return found("unchecked", "caution", "The project has no checks, so nothing was checked.");
  const current = seen.checks.filter(({ stale }) => !stale);
  const unmet = describeUnmetChecks(wanted, seen.checks);
  if (unmet === null) {
    const names = listOf(wanted.map(({ name }) => `“${name}”`));
    return found("checks", "good", `Deskhand ran ${names} on ${shortId(current[0]?.commit ?? "")}, in a new sandbox.`);
  }
  const isBad = current.some((check) => check.state === "error" || isBlamed(check));
  return found("checks", isBad ? "problem" : current.some(isPending) ? "pending" : "caution", unmet);
}

function ofOwnRuns({ wanted, seen, reported }: Grounds): Finding[] {
  const passed = seen.checks.filter(({ state, stale }) => state === "passed" && !stale);
  const failed = reported.runs.filter(
    (run) => run.result === "failed" && !passed.some(({ command }) => covers(command, run.command)),
  );
  const level = wanted.length > 0 && passed.length === wanted.length ? "caution" : "problem";
  const runs = failed
    .slice(-3)
    .flatMap(({ command }) => found("own_run", level, "The agent's own run failed:", command));
  const claim = claimIn(reported.message ?? "");
  if (claim === null) return runs;
  if (failed.length > 0 || failing(seen).length > 0)
    return [...runs, ...found("claim", level, "Yet the agent says:", claim)];
  const unfounded = wanted.length === 0 && reported.runs.every(({ result }) => result === "unfinished");
  return unfounded ? found("claim", "caution", "The agent finished no test run, yet it says:", claim) : [];
}

function ofWords({ reported, onMerging }: Grounds): Finding[] {
  const message = reported.message ?? "";
  const objection = objectionIn(message);
  if (objection) return found("caveat", "problem", "The agent warns:", objection);
  const earlier = onMerging.map(objectionIn).findLast(Boolean);
  if (earlier) return found("caveat", "problem", "Earlier, the agent warned:", earlier);
  const admission = admissionIn(message);
  return admission ? found("caveat", "caution", "The agent notes:", admission) : [];
}

function ofTurn({ task }: Grounds): Finding[] {
  if (task.stage === "done" || task.stage === "cancelled") return [];
  const unfinished = describeUnfinished(task);
  if (unfinished) return found("turn", "problem", unfinished);
  return task.stage === "code_review" ? [] : found("turn", "pending", "The work has not been handed in for review.");
}

function ofWork({ task, seen, reported }: Grounds): Finding[] {
  const landing = seen.warnings.filter(({ uncommitted }) => !uncommitted);
  const loose = seen.changes.reduce((total, { uncommitted }) => total + uncommitted, 0);
  const open = reported.checklist.filter(({ state }) => state !== "done").length;
  const warned = `The diff has ${plural(landing.length, "warning")}.`;
  return [
    task.conflict ? found("conflict", "problem", "The work still conflicts:", task.conflict) : [],
    landing.length > 0 ? found("warnings", landing.some(isGrave) ? "problem" : "caution", warned) : [],
    loose > 0
      ? found("uncommitted", "caution", `Uncommitted changes to ${plural(loose, "file")} will not be merged.`)
      : [],
    open > 0 ? found("checklist", "caution", `The checklist has ${plural(open, "open item")}.`) : [],
  ].flat();
}

export function findingsOf(grounds: Grounds): Finding[] {
  const rank = ({ level }: Finding) => FindingLevel.options.indexOf(level);
  return [ofChecks, ofOwnRuns, ofWords, ofTurn, ofWork].flatMap((of) => of(grounds)).sort((a, b) => rank(a) - rank(b));
}

/** The agent's words can make it worse, and never better. Only passed checks make it good. */
export function verdictOf(findings: Finding[]): Summary["verdict"] {
  const level = findings[0]?.level ?? "caution";
  const has = (kind: Finding["kind"]) => findings.some((one) => one.kind === kind && one.level === level);
  const text = {
    problem: "Problems found",
    pending: has("checks") ? "Checks are running" : "Work in progress",
    caution: has("unchecked") ? "Not checked" : "Needs a closer look",
    good: "All checks passed",
  }[level];
  return { level, text };
}
