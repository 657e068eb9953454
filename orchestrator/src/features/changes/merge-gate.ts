import type { Actor } from "@deskhand/protocol";

/** What a project's checks have to say to a merge. */
export interface MergeGate {
  /**
   * Refuses these commits, by repository, unless the checks have passed on them or are overridden. What it returns
   * records an override, and is called once nothing else stands in the way of the push.
   */
  admit(
    taskId: string,
    commits: Record<string, string>,
    despiteChecks: boolean,
    by: Actor,
  ): Promise<() => Promise<void>>;
  /** Takes account of the task's branch now, so that no result is shown as current for an older commit. */
  refresh(taskId: string): Promise<void>;
}
