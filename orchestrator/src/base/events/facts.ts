import type { Actor, Need, Person, Role, SandboxState, Stage, TaskCheck, TurnOutcome } from "@deskhand/protocol";

type PullName = { repository: string; number: number; url: string };

/** What has happened to a task. */
export type TaskFact =
  | { type: "task.created" }
  | { type: "task.deleted"; number: number; title: string; trial: boolean }
  | { type: "task.needs_person"; need: Need; person: Person | null; turn: number; mark: string }
  | { type: "checks.ended"; commit: string; checks: Pick<TaskCheck, "name" | "state">[] }
  | { type: "pull_request.opened"; pullRequest: PullName }
  | { type: "pull_request.ended"; pullRequest: PullName; merged: boolean }
  | { type: "task.stage_changed"; from: Stage; to: Stage }
  | { type: "message.added"; seq: number }
  | { type: "turn.began"; number: number }
  | { type: "turn.ended"; number: number; outcome: TurnOutcome }
  | { type: "sandbox.state_changed"; from: SandboxState; to: SandboxState; attempt: number; reason: string | null };

/** What is now true of a person. It may be announced again though nothing has changed. */
export type PersonFact =
  | { type: "person.changed"; person: Person; admin: boolean; removed: boolean; projectId?: undefined }
  | { type: "role.changed"; person: Person; projectId: string; role: Role | null };

/** Something for one person's notifications. `path` is the page on which they deal with it. */
export interface Word {
  type: "person.told";
  userId: string;
  projectId: string;
  title: string;
  text: string;
  path: string;
}

export type Action = `${string}.${string}`;

/** Something done that the audit log lists. The text is a sentence, and never holds a secret. */
export interface Deed {
  type: "deed";
  action: Action;
  text: string;
  /** The names of its project and task, which may not outlive it. */
  where?: string;
}

export type Fact =
  | (TaskFact & { taskId: string; projectId: string })
  | ((PersonFact | Word) & { taskId?: undefined })
  | (Deed & { taskId?: string; projectId?: string });

/** For what the server does of its own accord. */
export const DESKHAND: Actor = { kind: "deskhand", name: "Deskhand", address: null };
