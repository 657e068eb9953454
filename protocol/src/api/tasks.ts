import * as z from "zod";
import { QueryFlag, Reference } from "./bounds.ts";
import { TaskCheck } from "./checks.ts";
import { Attachments } from "./files.ts";
import { PullRequest } from "./pull-requests.ts";
import { RecorderState } from "./recordings.ts";
import { Person } from "./roles.ts";
import { Done, may, route, Timestamp } from "./route.ts";
import { TaskAutomation } from "./runs.ts";
import { MAX_UNSAVED_ITEMS, MAX_UNSAVED_PATH, Unsaved } from "./unsaved.ts";
import { someOf } from "./words.ts";

export * from "./unsaved.ts";

import { StackedOn } from "./stacks.ts";

export const Stage = z.enum(["backlog", "planning", "plan_review", "implementing", "code_review", "done", "cancelled"]);
export type Stage = z.infer<typeof Stage>;

export const SandboxState = z.enum([
  "none",
  "queued",
  "starting",
  "running",
  "restarting",
  "sleeping",
  "stopped",
  "failed",
]);
export type SandboxState = z.infer<typeof SandboxState>;

export const StartupRun = z.object({
  state: z.enum(["running", "succeeded", "failed"]),
  exitCode: z.int().nullable(),
  tail: z.string().max(8000).describe("The end of its output"),
});
export type StartupRun = z.infer<typeof StartupRun>;

export const Sandbox = z.object({
  state: SandboxState,
  attempt: z.int(),
  restarts: z.int().describe("Consecutive crash restarts"),
  maxRestarts: z.int(),
  restartAt: Timestamp.nullable(),
  runtimeId: z.string().nullable().describe("On Docker, the container's id"),
  reason: z.string().nullable().describe("The step it is on, or why it waits or failed"),
  queuePlace: z.int().nullable(),
  lastLog: z.string().nullable().describe("Its last log lines, after a crash"),
  diskBytes: z.number().nullable(),
  startup: StartupRun.nullable(),
  unsaved: Unsaved.nullable().describe(
    "While it is not awake: what only its volume holds, for which a stop keeps that",
  ),
  damage: z.string().nullable().describe("Which of its checkouts have been destroyed, until they are restored"),
});
export type Sandbox = z.infer<typeof Sandbox>;

/** A branch whose commits are in the mirror but not yet upstream. */
export const Push = z.object({
  repositoryId: z.string(),
  repository: z.string(),
  branch: z.string(),
  state: z.enum(["pending", "needs_credential", "refused"]),
  reason: z.string().nullable(),
});
export type Push = z.infer<typeof Push>;

const MAX_NAMED_PUSHES = 5;

/** What deleting the owners of these pushes costs, as a sentence. Empty when upstream has everything. */
export function describeLostPushes(pushes: Push[]): string {
  const names = [...new Set(pushes.map(({ branch, repository }) => `${branch} of ${repository}`))];
  if (names.length === 0) return "";
  return `Commits on ${someOf(names, MAX_NAMED_PUSHES)} have not reached upstream, and are deleted too.`;
}

export const Need = z.object({
  kind: z.enum([
    "question",
    "permission",
    "plan_review",
    "code_review",
    "conflict",
    "checks",
    "failure",
    "push",
    "pull_request",
    "silent",
    "budget",
    "blocked",
    "reply",
    "web",
  ]),
  text: z.string(),
});
export type Need = z.infer<typeof Need>;

/** `cut_short`: the model's reply reached its limit of length again and again, or the agent its limit of steps. */
export const TurnOutcome = z.enum(["completed", "cut_short", "failed", "interrupted"]);
export type TurnOutcome = z.infer<typeof TurnOutcome>;

export const Checklist = z.object({ done: z.int(), total: z.int(), current: z.string().nullable() });
export type Checklist = z.infer<typeof Checklist>;

export const Rewind = z.object({
  id: z.string(),
  state: z.enum(["working", "done", "refused"]),
  before: z.int().nullable().describe("The turn that it goes back to before. Null for an undo"),
  problem: z.string().nullable().describe("Why it was refused"),
  undoable: z.boolean().describe("This rewind or an earlier one can be undone"),
});
export type Rewind = z.infer<typeof Rewind>;

export const Task = z.object({
  id: z.string(),
  projectId: z.string(),
  number: z.int(),
  title: z.string(),
  stage: Stage,
  skipPlan: z.boolean(),
  trial: z.boolean().describe("A test of the startup script or of a provider, or a reviewer. It is on no board"),
  branch: z.string().nullable(),
  base: z.string().nullable().describe("The branch of its primary repository that it starts from and merges into"),
  stackedOn: StackedOn.nullish().describe("The unfinished task whose branch is its base, and which must merge first"),
  conflict: z.string().nullish().describe("What still conflicted in its work when its last turn ended"),
  automation: TaskAutomation.nullish().describe("The automation that started it"),
  rewind: Rewind.nullish().describe("The last rewind that was asked for"),
  waitsFor: z.array(z.string()),
  waiting: z.string().nullable().describe("Why it has not moved to its next stage"),
  agent: z.string().nullish().describe("The agent program that it last started with, or will start with"),
  model: z.object({ provider: z.string(), name: z.string(), scripted: z.boolean() }).nullable(),
  sandbox: Sandbox,
  working: z.boolean().describe("A turn is open"),
  settled: z.boolean().describe("No turn, message, restart or upstream push is outstanding"),
  outcome: TurnOutcome.nullable().describe("How its last turn ended. Null while the agent has work before it"),
  summary: z.string().nullable().describe("The agent's closing message in that turn"),
  retry: z
    .object({ at: Timestamp, reason: z.string() })
    .nullable()
    .describe("Set while it waits to ask a failing model provider again"),
  assignee: Person.nullish().describe("At first its creator. Null too while that person may not work in the project"),
  reviewer: Person.nullish().describe("Who was asked to review it. Null too while they may not work in the project"),
  needs: Need.nullable().describe("What waits for a person"),
  control: z
    .object({ paused: z.boolean(), by: Person.optional() })
    .nullable()
    .describe("Set while a person has control of the desktop"),
  recording: RecorderState.nullish().describe("What the recorder of its desktop is doing. Null when it is idle"),
  latestAction: z.string().nullable(),
  checklist: Checklist.nullable(),
  comparison: z
    .object({ id: z.string(), label: z.string().describe("What sets this approach apart") })
    .nullable()
    .describe("Shared by the approaches to one piece of work, until one is kept"),
  checks: z.array(TaskCheck).describe("The latest results of its project's checks. Empty until it has commits"),
  pushes: z.array(Push),
  pullRequests: z.array(PullRequest),
  createdBy: Person.nullable().describe("Who asked for it. Null when Deskhand made it of its own accord"),
  createdAt: Timestamp,
  updatedAt: Timestamp,
});
export type Task = z.infer<typeof Task>;

export type PlainStatus = "working" | "waiting" | "finished" | "stopped" | Exclude<TurnOutcome, "completed">;

/** All that is said of a task with no repository, which has no branch and goes through no reviews. */
export function plainStatus({ needs, settled, outcome, sandbox }: Task): PlainStatus {
  if (sandbox.state === "failed") return "failed";
  if (outcome === "failed" || outcome === "cut_short") return outcome;
  if (needs) return "waiting";
  if (!settled) return "working";
  return outcome === "completed" ? "finished" : (outcome ?? "stopped");
}

const unfinished: Record<Exclude<TurnOutcome, "completed">, string> = {
  cut_short: "was cut short",
  failed: "failed",
  interrupted: "was interrupted",
};

/** The warning that goes with work whose last turn did not complete. */
export function describeUnfinished({ outcome }: Pick<Task, "outcome">): string | null {
  if (outcome === null || outcome === "completed") return null;
  return `The agent's last turn ${unfinished[outcome]}, so the work may be unfinished.`;
}

const MAX_NAMED_WAITERS = 5;

/** What deleting a task means for those of `others` that wait for it. Empty when none does. */
export function describeWaiters({ id, stage }: Pick<Task, "id" | "stage">, others: Task[]): string {
  const waiters = others.filter((other) => other.stage === "backlog" && other.waitsFor.includes(id));
  if (stage === "done" || waiters.length === 0) return "";
  const names = waiters.map(({ number, title }) => `#${number} “${title}”`);
  const [waits, them] = waiters.length === 1 ? ["waits", "it"] : ["wait", "them"];
  return `${someOf(names, MAX_NAMED_WAITERS)} ${waits} for this task, and will stay in the backlog until you start ${them}.`;
}

export const MAX_MESSAGE_LENGTH = 1_000_000;
export const MessageText = z
  .string()
  .max(MAX_MESSAGE_LENGTH, "A message holds at most 1,000,000 characters")
  .refine((text) => text.trim() !== "", "The message is empty");

const Title = z.string().trim().min(1).max(200);
const TaskIds = z.array(Reference).max(100);

/** What is left out comes from the project. */
export const AgentChoice = z.object({
  agent: z.string().min(1).max(60).optional(),
  provider: z.string().min(1).max(60).optional(),
  model: z.string().min(1).max(200).optional(),
});
export type AgentChoice = z.infer<typeof AgentChoice>;

export const NewTask = AgentChoice.extend({
  prompt: MessageText,
  title: Title.optional(),
  base: z
    .string()
    .trim()
    .min(1, "Name a branch, or leave the base out")
    .max(250, "A branch's name has at most 250 characters")
    .optional()
    .describe("A branch of the primary repository to start from and merge into; by default, the project's base branch"),
  continue: z
    .string()
    .trim()
    .min(1, "Name a branch to continue, or leave it out")
    .max(500, "A branch's name, or a pull request's address, has at most 500 characters")
    .optional()
    .describe("A branch of the primary repository to push to in place of a new one, or its pull request's address"),
  skipPlan: z.boolean().default(false),
  start: z.boolean().default(true).describe("False leaves it in the backlog"),
  waitsFor: TaskIds.default([]),
  attachments: Attachments.optional(),
});
export type NewTask = z.infer<typeof NewTask>;

/** Part of the body of every route that makes tasks. */
export const Keyed = z.object({
  key: z
    .string()
    .min(1)
    .max(100)
    .optional()
    .describe("Sending the same key again makes nothing, and returns what it made"),
});

export const TaskChange = z.object({
  title: Title.optional(),
  prompt: MessageText.optional().describe("A title that was taken from the old prompt follows the new one"),
  skipPlan: z.boolean().optional(),
  waitsFor: TaskIds.optional(),
});
export type TaskChange = z.infer<typeof TaskChange>;

const action = <const Name extends string>(name: Name, summary: string) =>
  route({
    method: "POST",
    path: `/tasks/:task/${name}` as const,
    summary,
    access: may("work", "task"),
    response: Task,
  });

export const taskApi = {
  list: route({
    method: "GET",
    path: "/tasks",
    summary: "List tasks, newest first",
    access: may("read", "self"),
    query: z.object({
      project: Reference.optional(),
      stage: Stage.optional(),
      live: QueryFlag.optional().describe(
        "Only those under way, less the ones with no repository that have finished and gone to sleep",
      ),
      before: Reference.optional().describe("The id of the last task of the previous page"),
      limit: z.coerce.number<number>().int().min(1).max(500).default(200),
    }),
    response: z.array(Task),
  }),
  needs: route({
    method: "GET",
    path: "/needs",
    summary: "List the tasks of every project that wait for you",
    access: may("read", "self"),
    query: z.object({ everyone: QueryFlag.optional().describe("Also those that wait for someone else") }),
    response: z.array(Task),
  }),
  create: route({
    method: "POST",
    path: "/projects/:project/tasks",
    summary: "Add a task",
    access: may("work", "project"),
    body: NewTask.extend(Keyed.shape),
    response: Task,
  }),
  show: route({
    method: "GET",
    path: "/tasks/:task",
    summary: "Show a task",
    access: may("read", "task"),
    response: Task,
  }),
  update: route({
    method: "PATCH",
    path: "/tasks/:task",
    summary: "Rename a task or, in the backlog, change how it starts",
    access: may("work", "task"),
    body: TaskChange,
    response: Task,
  }),
  remove: route({
    method: "DELETE",
    path: "/tasks/:task",
    summary: "Delete a task with its thread, sandbox, checkpoints, recording and stored files. Pushed branches stay",
    access: may("work", "task"),
    response: Done,
  }),
  wait: route({
    method: "GET",
    path: "/tasks/:task/wait",
    summary:
      "Answer once the task has settled and its checks have ended, or it needs a person, or else after `seconds`",
    access: may("read", "task"),
    query: z.object({ seconds: z.coerce.number<number>().min(0).max(50).default(30) }),
    response: z.object({ timedOut: z.boolean(), task: Task }),
  }),
  start: action("start", "Start a task that is in the backlog"),
  interrupt: action("interrupt", "End the current turn"),
  sleep: action("sleep", "Put the sandbox to sleep, keeping its files"),
  stop: action(
    "stop",
    "Save the work and destroy the sandbox, but keep a volume with unsaved work. The task can be resumed",
  ),
  cancel: action("cancel", "Stop the task and take it off the board. It can be resumed"),
  resume: action("resume", "Wake, or resume after a stop, a cancellation or a failure"),
  discard: route({
    method: "POST",
    path: "/tasks/:task/discard",
    summary: "Destroy a volume that was kept for its unsaved work. The last checkpoint stays",
    access: may("work", "task"),
    body: z.object({
      paths: z
        .array(z.string().max(MAX_UNSAVED_PATH))
        .max(MAX_UNSAVED_ITEMS)
        .describe("What is given up: every path in the task's `sandbox.unsaved`"),
    }),
    response: Task,
  }),
  restore: action("restore", "Restart the sandbox, and bring back a destroyed checkout from the last checkpoint"),
  retryPush: action("push", "Try the task's refused upstream pushes again"),
  screenshot: route({
    method: "GET",
    path: "/tasks/:task/screenshot",
    summary: "The desktop now or, when the sandbox is not running, its last frame",
    access: may("watch", "task"),
    response: "image/png",
  }),
};
