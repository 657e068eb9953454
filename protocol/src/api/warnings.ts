import * as z from "zod";

/** The gravest first, which is the order in which warnings are listed. */
export const WarningKind = z.enum([
  "secret",
  "conflict_markers",
  "encoding",
  "nested_repository",
  "test_deleted",
  "test_skipped",
  "test_weakened",
  "test_config",
  "ci",
  "large_file",
  "unread",
]);
export type WarningKind = z.infer<typeof WarningKind>;

/** Something in a diff that a reviewer would want pointed out. */
export const Warning = z.object({
  kind: WarningKind,
  path: z.string(),
  text: z.string(),
  repository: z.string(),
  uncommitted: z.boolean().describe("Only uncommitted work causes it, so a merge would not take it"),
});
export type Warning = z.infer<typeof Warning>;

export const Warnings = z.array(Warning).describe("The gravest first. `since` does not narrow them");

/** Whether it points at harm, and not only at something to look at. */
export const isGrave = ({ kind }: Pick<Warning, "kind">): boolean =>
  ["secret", "conflict_markers", "encoding", "nested_repository"].includes(kind);

/** Where each of these warnings is. The repository is named only if they are in several. */
export function placeOfWarning({ repository, path }: Warning, all: Warning[]): string {
  return all.some((other) => other.repository !== repository) ? `${repository}/${path}` : path;
}
