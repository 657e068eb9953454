import { existsSync } from "node:fs";
import { basename } from "node:path";

export interface Runnable {
  text: string;
  /** The script's path goes after these words. */
  interpreter: string[];
}

/** Makes a script run however an editor saved it. With no `#!` line, it is bash. */
export function toRunnable(script: string, exists: (path: string) => boolean = existsSync): Runnable {
  const text = script
    .replace(/^\uFEFF+/, "")
    .replace(/\r\n?/g, "\n")
    .replace(/(?<!\n)$/, "\n");
  const [, program, rest = ""] = /^\s*#![ \t]*(\S+)(.*)/.exec(text) ?? [];
  if (!program) return { text, interpreter: ["/bin/bash"] };
  // Split as macOS does; Linux would pass `bash -e` to `env` as one word.
  const words = rest.split(/\s+/).filter(Boolean);
  // An interpreter that lives elsewhere on the author's machine is looked up by name.
  return { text, interpreter: exists(program) ? [program, ...words] : ["/usr/bin/env", basename(program), ...words] };
}
