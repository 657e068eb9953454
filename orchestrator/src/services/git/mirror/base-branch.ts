import { UserError } from "../../../base/errors.ts";
import { SPECS_BRANCH } from "../core/refs.ts";

export interface Survey {
  branches: string[];
  /** The branch that upstream's HEAD names, if it says. */
  head: string | null;
  format: string;
}

const USUAL = ["main", "master", "trunk", "develop"];

const isDeskhands = (branch: string) => branch === SPECS_BRANCH || /^feature[/-]\d{6}-/.test(branch);

export function chooseBase(repository: string, { branches, head }: Survey, asked?: string): string {
  // A host makes the first branch pushed to an empty repository its default, so Deskhand's own do not count.
  const code = branches.filter((branch) => !isDeskhands(branch));
  if (asked !== undefined) {
    if (branches.includes(asked) || code.length === 0) return asked;
    const some = code.slice(0, 10).join(", ") + (code.length > 10 ? ", …" : "");
    throw new UserError("branch_not_found", `${repository} has no branch ${JSON.stringify(asked)}. It has: ${some}.`);
  }
  if (head && !isDeskhands(head) && (code.length === 0 || code.includes(head))) return head;
  return USUAL.find((branch) => code.includes(branch)) ?? code[0] ?? "main";
}
