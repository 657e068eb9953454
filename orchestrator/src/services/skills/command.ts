import { posix } from "node:path";
import type { SkillCopy } from "@deskhand/protocol/link";
import { UserError } from "../../base/errors.ts";

/** Without the mark, Node would take `--env-file` for itself even after the script, and the agent chooses arguments. */
const NODE = ["node", "--"];
const INTERPRETERS: Record<string, string[]> = {
  ".py": ["python3"],
  ".sh": ["bash"],
  ".js": NODE,
  ".mjs": NODE,
  ".cjs": NODE,
  ".ts": NODE,
};

/** What runs a script, from the skill's folder. Only what is under `scripts/` was meant to be run with secrets. */
export function commandFor({ name, files }: SkillCopy, asked: string): string[] {
  const scripts = files.filter(({ path }) => path.startsWith("scripts/"));
  const script = scripts.find(({ path }) => path === posix.normalize(asked));
  if (!script) {
    const known = scripts.slice(0, 50).map(({ path }) => path);
    const hint = known.length > 0 ? `It has: ${known.join(", ")}.` : "It has nothing under scripts/.";
    throw new UserError("script_not_found", `${name} has no script ${JSON.stringify(asked)}. ${hint}`, { status: 404 });
  }
  const path = `./${script.path}`;
  if (script.executable) {
    const opening = Buffer.from(script.base64.slice(0, 400), "base64").toString();
    return /^#!.*[/ ]node[ \t]*\r?\n/.test(opening) ? [...NODE, path] : [path];
  }
  const interpreter = INTERPRETERS[posix.extname(path)];
  if (interpreter) return [...interpreter, path];
  throw new UserError("not_a_script", `${script.path} has no #! line, and is not Python, shell or JavaScript.`);
}
