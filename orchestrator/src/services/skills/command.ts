import { posix } from "node:path";
import type { SkillCopy } from "@deskhand/protocol/link";
import { UserError } from "../../base/errors.ts";

const INTERPRETERS: Record<string, string[]> = {
  ".py": ["python3"],
  ".sh": ["bash"],
  ".js": ["node", "--"],
  ".mjs": ["node", "--"],
  ".cjs": ["node", "--"],
  ".ts": ["node", "--"],
};

/** A first line that names a program, by its path or through `env`, and gives it only options that need no quoting. */
const PLAIN_LINE =
  /^#![ \t]*(?:\S*\/env[ \t]+(?:-S[ \t]*)?)?(?:[\w./-]*\/)?([\w.]+)((?:[ \t]+--?\w[\w.,:@/=-]*)*)[ \t]*\r?\n/;

// Node takes these for itself even after the script's name, and either kind of file can have it load other code.
/** The mark `--` before the script stops its search for these. */
const ENV_FILE = /^--env-file/;
/** In some versions, nothing stops its search for these. */
const CONFIG_FILE = /^--experimental-(default-)?config-file/;

interface Start {
  command: string[];
  /** What is sure to receive the arguments. Any other script may be Node's, or pass them on to it. */
  program?: string;
}

function startOf({ path, executable, base64 }: SkillCopy["files"][number]): Start {
  if (!executable) {
    const interpreter = INTERPRETERS[posix.extname(path)];
    if (interpreter) return { command: [...interpreter, `./${path}`], program: interpreter[0] };
    throw new UserError("not_a_script", `${path} has no #! line, and is not Python, shell or JavaScript.`);
  }
  const [, program, options = ""] = PLAIN_LINE.exec(Buffer.from(base64.slice(0, 400), "base64").toString()) ?? [];
  if (program !== "node" && program !== "nodejs") return { command: [`./${path}`], program };
  return { command: ["node", ...(options.match(/\S+/g) ?? []), "--", `./${path}`], program: "node" };
}

/** What runs a script, from the skill's folder. Only what is under `scripts/` was meant to be run with secrets. */
export function commandFor({ name, files }: SkillCopy, asked: string, args: string[] = []): string[] {
  const scripts = files.filter(({ path }) => path.startsWith("scripts/"));
  const script = scripts.find(({ path }) => path === posix.normalize(asked));
  if (!script) {
    const known = scripts.slice(0, 50).map(({ path }) => path);
    const hint = known.length > 0 ? `It has: ${known.join(", ")}.` : "It has nothing under scripts/.";
    throw new UserError("script_not_found", `${name} has no script ${JSON.stringify(asked)}. ${hint}`, { status: 404 });
  }
  const { command, program = "" } = startOf(script);
  const guarded = /^python[\d.]*$/.test(program) ? [] : program === "node" ? [CONFIG_FILE] : [CONFIG_FILE, ENV_FILE];
  const [option] = args.flatMap((arg) => guarded.flatMap((pattern) => pattern.exec(arg)?.[0] ?? []));
  if (option) {
    const why = "Node would take it for itself, and could load other code beside the skill's secrets";
    throw new UserError("unsafe_argument", `${script.path} cannot be given ${option}: ${why}.`);
  }
  return [...command, ...args];
}
