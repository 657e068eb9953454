import type { Task } from "@deskhand/protocol";

/** For a blocked task: whether none that it waits for is cancelled, so that a deleted one is what blocks it. */
export function waitsOnlyForDeleted(
  { waitsFor }: Pick<Task, "waitsFor">,
  others: Pick<Task, "id" | "stage">[],
): boolean {
  return waitsFor.every((awaited) => others.some(({ id, stage }) => id === awaited && stage !== "cancelled"));
}
