import type { Stage, WipLimits } from "@deskhand/protocol";
import { conflict } from "../../base/errors.ts";
import type { TaskRow } from "./tables.ts";

const transitions: Record<Stage, Stage[]> = {
  backlog: ["planning", "implementing", "cancelled"],
  planning: ["plan_review", "cancelled"],
  plan_review: ["planning", "implementing", "cancelled"],
  implementing: ["code_review", "done", "cancelled"],
  code_review: ["implementing", "done", "cancelled"],
  done: [],
  cancelled: ["backlog", "planning", "plan_review", "implementing", "code_review"],
};

const limitOf: Partial<Record<Stage, keyof WipLimits>> = {
  planning: "planning",
  implementing: "implementation",
  code_review: "review",
};

const remedies: Partial<Record<Stage, string>> = {
  cancelled: " Resume it first.",
  done: " To go on from its result, follow it up with a new task.",
};

export type StageEvent = "start" | "message" | "planned" | "approve" | "implemented" | "merged" | "cancel" | "resume";
export type Staged = Pick<TaskRow, "stage" | "nextStage" | "skipPlan" | "cancelledFrom">;

export function labelOf(stage: Stage): string {
  return stage.replace("_", " ");
}

/** What an agent does in a turn during this stage, if there are turns. */
export function workOf(stage: Stage): "planning" | "implementing" | null {
  if (stage === "planning" || stage === "plan_review") return "planning";
  return stage === "implementing" || stage === "code_review" ? "implementing" : null;
}

/** The stage that the task heads for after an event, or null when it stays. Refuses an event that does not fit. */
export function headFor(task: Staged, event: StageEvent): Stage | null {
  const target = targetOf(task, event);
  if (target === undefined) {
    throw conflict(
      "wrong_stage",
      `That cannot be done while the task is in the stage ${labelOf(task.stage)}.${remedies[task.stage] ?? ""}`,
    );
  }
  return target === task.stage ? null : target;
}

/** Whether a message leaves the task and its board as they are, so that it needs no lock but the task's. */
export function staysOnMessage(task: Staged): boolean {
  return targetOf(task, "message") !== undefined && headFor(task, "message") === task.nextStage;
}

function targetOf({ stage, nextStage, skipPlan, cancelledFrom }: Staged, event: StageEvent): Stage | null | undefined {
  const work = workOf(stage);
  // An approval that waits for room is not undone by further talk.
  const approved = stage === "plan_review" && nextStage === "implementing";
  switch (event) {
    case "start":
      if (stage === "backlog") return skipPlan ? "implementing" : "planning";
      return work ? nextStage : undefined;
    case "message":
      if (stage === "backlog" || approved) return nextStage;
      return work ?? (stage === "cancelled" ? (nextStage ?? undefined) : undefined);
    case "planned":
      return work === "planning" && !approved ? "plan_review" : nextStage;
    case "approve":
      return stage === "plan_review" ? "implementing" : undefined;
    case "implemented":
      return work === "implementing" ? "code_review" : nextStage;
    case "merged":
      return work === "implementing" || stage === "done" ? "done" : undefined;
    case "cancel":
      return stage === "done" ? undefined : "cancelled";
    case "resume":
      if (stage === "cancelled") return cancelledFrom ?? "backlog";
      return stage === "backlog" || stage === "done" ? undefined : nextStage;
  }
}

/** The columns to write for a move. This is the only place where a task's stage changes. */
export function enter(task: Staged, stage: Stage): Staged {
  if (!transitions[task.stage].includes(stage)) throw new Error(`A task cannot go from ${task.stage} to ${stage}`);
  return { skipPlan: task.skipPlan, stage, nextStage: null, cancelledFrom: stage === "cancelled" ? task.stage : null };
}

export interface Candidate extends Staged {
  id: string;
  /** The numbers of the tasks that it waits for and that are not done. */
  blockers: number[];
  /** Those of them that were cancelled, and so will not be merged unless a person steps in. */
  abandoned?: number[];
  waitsForDeleted?: number[];
}

export interface Admission {
  /** In the order in which they move. */
  moves: { id: string; stage: Stage }[];
  waiting: Map<string, string>;
}

const listOf = (numbers: number[]) => numbers.map((number) => `#${number}`).join(", ");
const whichWere = (numbers: number[]) => `${listOf(numbers)}, which ${numbers.length === 1 ? "was" : "were"}`;

/** Which of the tasks that head for a stage may enter it now, longest waiting first. */
export function admit(candidates: Candidate[], counts: Partial<Record<Stage, number>>, limits: WipLimits): Admission {
  const inStage = { ...counts };
  const obstacle = (
    { stage, blockers, abandoned = [], waitsForDeleted: deleted = [] }: Candidate,
    target: Stage,
  ): string | null => {
    if (stage === "backlog" && workOf(target) && deleted.length > 0) {
      return `Waiting for ${whichWere(deleted)} deleted. Start this task to go on without that work`;
    }
    if (stage === "backlog" && workOf(target) && blockers.length > 0) {
      if (abandoned.length === 0) return `Waiting for ${listOf(blockers)} to be merged`;
      return `Waiting for ${whichWere(abandoned)} cancelled`;
    }
    const name = limitOf[target];
    const limit = name ? limits[name] : null;
    return limit !== null && (inStage[target] ?? 0) >= limit ? `Waiting for room: the ${name} limit is ${limit}` : null;
  };

  const moves: Admission["moves"] = [];
  const left = new Set(candidates);
  // Each move frees a place, which the longest waiting should get, so the search starts again.
  for (;;) {
    const next = [...left].find((task) => task.nextStage && !obstacle(task, task.nextStage));
    if (!next?.nextStage) break;
    left.delete(next);
    inStage[next.stage] = (inStage[next.stage] ?? 0) - 1;
    inStage[next.nextStage] = (inStage[next.nextStage] ?? 0) + 1;
    moves.push({ id: next.id, stage: next.nextStage });
  }
  const reasons = [...left].map((task): [string, string] => [
    task.id,
    obstacle(task, task.nextStage ?? task.stage) ?? "",
  ]);
  return { moves, waiting: new Map(reasons) };
}
