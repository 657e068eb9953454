import type { Checkout } from "./checkout.ts";

/** `1 .M <submodule> <mode in HEAD> <in the index> <in the work tree> <id in HEAD> <in the index> <path>` */
const EDITED_FILE = /^1 \.M N\.{3} (100\d{3}) \1 \1 (\w+) \2 (.+)$/;

/**
 * Whether there is uncommitted work. Git calls a file modified when its rules would store it differently from how it was
 * committed, as with CRLF from before `* text eol=lf`. One that still has the committed bytes is nobody's change.
 */
export async function isDirty(checkout: Checkout): Promise<boolean> {
  // Quoted, any name fits on a line, and `hash-object` reads it back.
  const config = ["core.quotePath=true", "status.branch=false", "status.showStash=false"];
  const status = await checkout.git(["status", "--porcelain=v2", "--untracked-files=normal"], { config });
  const edits = status
    .split("\n")
    .filter(Boolean)
    .map((line) => EDITED_FILE.exec(line));
  if (edits.length === 0) return false;
  if (edits.includes(null)) return true;
  const input = edits.map((edit) => `${edit?.[3]}\n`).join("");
  const ids = await checkout.git(["hash-object", "--no-filters", "--stdin-paths"], { input });
  return ids !== edits.map((edit) => `${edit?.[2]}\n`).join("");
}
