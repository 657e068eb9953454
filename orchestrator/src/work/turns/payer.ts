import type { TaskRow } from "../tasks/tables.ts";
import type { EntryRow } from "../threads/tables.ts";
import type { TurnRow } from "./tables.ts";

/**
 * Whose usage a turn on these messages counts as: the last person who wrote one. A turn that Deskhand begins carries on
 * the one before, and so is charged as that was.
 */
export function payerOf(
  messages: Pick<EntryRow, "detail">[],
  previous: Pick<TurnRow, "chargedTo"> | undefined,
  { createdBy }: Pick<TaskRow, "createdBy">,
): string | null {
  const writers = messages.flatMap(({ detail }) => (detail.kind === "message" && detail.by?.id) || []);
  return writers.at(-1) ?? previous?.chargedTo ?? createdBy;
}
