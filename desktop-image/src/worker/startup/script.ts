import { existsSync } from "node:fs";
import { basename } from "node:path";
import { DESKTOP_FILES } from "../../shared/places.ts";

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

/** The same interpreter, made to pass on what the script exports. Only a shell's script has any such thing. */
export function notingExports(interpreter: string[]): string[] {
  const noting = `BASH_ENV=${DESKTOP_FILES}/shell/note-exports`;
  const names = interpreter.map((word) => basename(word));
  if (names.includes("bash")) return ["/usr/bin/env", noting, ...interpreter];
  if (!names.includes("sh") && !names.includes("dash")) return interpreter;
  return [...interpreter, "-c", `trap '${noting} /bin/bash -c :' EXIT; . "$0"`];
}
