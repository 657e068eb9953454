import type { IndexEntry } from "@deskhand/protocol/link";
import { linesOf } from "../common/paths.ts";

export interface Status {
  head: string | null;
  branch: string | null;
  staged: IndexEntry[];
  intended: string[];
  /** Paths in the work tree that may differ from `head`. */
  present: string[];
  deleted: string[];
  /** Repositories inside this one. */
  nested: string[];
}

export const STATUS_ARGS = [
  "status",
  "--porcelain=v2",
  "-z",
  "--branch",
  "--no-ahead-behind",
  "--no-renames",
  "--untracked-files=all",
  "--ignore-submodules=dirty",
];

const ABSENT = "000000";
export const GITLINK = "160000";

export function parseStatus(output: string): Status {
  const status: Status = { head: null, branch: null, staged: [], intended: [], present: [], deleted: [], nested: [] };
  const inWorkTree = (path: string, mode: string) =>
    (mode === ABSENT ? status.deleted : mode === GITLINK ? status.nested : status.present).push(path);

  for (const line of linesOf(output, "\0")) {
    const fields = line.split(" ");
    const field = (index: number) => fields[index] ?? "";
    if (line.startsWith("# branch.oid ") && field(2) !== "(initial)") status.head = field(2);
    else if (line.startsWith("# branch.head ") && field(2) !== "(detached)") status.branch = field(2);
    else if (line.startsWith("? ") && line.endsWith("/")) status.nested.push(line.slice(2, -1));
    else if (line.startsWith("? ")) status.present.push(line.slice(2));
    else if (line.startsWith("1 ")) {
      // 1 <XY> <submodule> <mode in HEAD> <in the index> <in the work tree> <id in HEAD> <in the index> <path>
      const path = fields.slice(8).join(" ");
      if (field(1)[0] !== ".") status.staged.push({ path, mode: field(4), id: field(7), stage: 0 });
      if (field(1)[1] === "A") status.intended.push(path);
      inWorkTree(path, field(5));
    } else if (line.startsWith("u ")) {
      // u <XY> <submodule> <three stages' modes> <mode in the work tree> <three stages' ids> <path>
      const path = fields.slice(10).join(" ");
      status.staged.push({ path, mode: ABSENT, id: "0".repeat(field(7).length), stage: 0 });
      for (const stage of [1, 2, 3]) {
        if (field(2 + stage) !== ABSENT)
          status.staged.push({ path, mode: field(2 + stage), id: field(6 + stage), stage });
      }
      inWorkTree(path, field(6));
    }
  }
  return status;
}
