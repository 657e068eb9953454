import type { Actor, Entry, NewMessage, NewTask, Subject, Task, TaskChange } from "@deskhand/protocol";
import type { StagedTask } from "../aggregate/lock.ts";

export interface Conflict {
  repository: string;
  baseBranch: string;
  paths: string[];
  /** Set when the base branch was force-pushed: the task's own commits are those after this one. */
  rebaseFrom?: string;
}

/** What can be done to tasks. `by` is Deskhand unless it is given, and a `deed` goes in the audit log. */
export interface Workflow {
  show(taskId: string): Promise<Task>;
  create(projectId: string, input: NewTask, origin?: Origin): Promise<Task>;
  update(taskId: string, change: TaskChange, by?: Actor): Promise<Task>;
  /** A sandbox that runs the startup script and nothing else. It replaces the project's last one. */
  trial(projectId: string, by?: Actor): Promise<Task>;
  start(taskId: string, by?: Actor): Promise<Task>;
  /** A person's message. It wakes the sandbox and, in a review stage, sends the task back to work. */
  say(taskId: string, message: NewMessage, by?: Actor): Promise<Entry>;
  interrupt(taskId: string, by?: Actor): Promise<Task>;
  sleep(taskId: string, by?: Actor): Promise<Task>;
  stop(taskId: string, by?: Actor): Promise<Task>;
  cancel(taskId: string, by?: Actor): Promise<Task>;
  /** A done task is woken only while it keeps a volume, so that its files can be fetched. */
  resume(taskId: string, by?: Actor): Promise<Task>;
  /** Records the approved commit and starts the implementation. A second approval does nothing. */
  approve(taskId: string, commit: string, by?: Actor): Promise<Task>;
  /** Refuses unless the task could be merged now. */
  assertMergeable(taskId: string): Promise<void>;
  /** The work is on the base branch upstream: the task is done, and its sandbox ends. Without `landed`, a forge merged it. */
  merged(taskId: string, by?: Actor, landed?: { into: string; deed: string }): Promise<Task>;
  /** Sends the task back to the agent to take in the base branch. */
  conflicted(taskId: string, conflicts: Conflict[], by?: Actor): Promise<void>;
  /** The same for all of a project's tasks, at once. */
  removeAll(projectId: string, by?: Actor): Promise<void>;
  /** Deletes the task and destroys its sandbox. `onlyIf` is asked under the task's lock. */
  remove(taskId: string, by?: Actor, deed?: string, onlyIf?: (task: StagedTask) => Promise<boolean>): Promise<void>;
}

/** For a task that is made from, or along with, others. */
export interface Origin {
  id?: string;
  by?: Actor;
  /** What they may see and use. Without it, nothing outside the task's project is read or named for them. */
  subject?: Subject;
  creationKey?: string;
  /** When all of them were asked for, so that one fetch since then serves each. */
  askedAt?: Date;
  /** A branch that exists, to work on in place of a new one. */
  branch?: string;
  /** Runs in the transaction that makes the task, before its first message. */
  prepare?(task: StagedTask): Promise<void>;
}
