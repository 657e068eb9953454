import { mkdir, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import {
  AGENT_HOME,
  describeSkills,
  outwardUrl,
  ScriptCall,
  type ScriptResult,
  type SkillCopy,
  type SkillEntry,
  skillRequests,
} from "@deskhand/protocol/link";
import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import pLimit from "p-limit";
import * as z from "zod";
import { bounded } from "../../shared/plain-text.ts";
import { postJson } from "../link/ask.ts";
import { say } from "./results.ts";

const MAX_SHOWN = 30_000;
const MAX_LISTED_FILES = 100;
const oneAtATime = pLimit(1);

const ask = <Reply>(name: keyof typeof skillRequests, body: object, signal: AbortSignal): Promise<Reply> =>
  postJson(`${outwardUrl("skills")}${skillRequests[name]}`, body, signal);

async function list(signal: AbortSignal): Promise<string> {
  return describeSkills(await ask<SkillEntry[]>("list", {}, signal)) || "This project has no skills.";
}

async function use(skill: string, signal: AbortSignal): Promise<string> {
  return oneAtATime(copyIn, await ask<SkillCopy>("copy", { skill }, signal));
}

async function copyIn({ name, files, secrets }: SkillCopy): Promise<string> {
  const folder = join(homedir(), "skills", name);
  await rm(folder, { recursive: true, force: true });
  for (const { path, base64, executable } of files) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), Buffer.from(base64, "base64"), { mode: executable ? 0o755 : 0o644 });
  }
  const others = files.map(({ path }) => path).filter((path) => path !== "SKILL.md");
  const more = others.length > MAX_LISTED_FILES ? ", and more" : "";
  return [
    `The skill is now in ${folder}. Paths in its instructions start there.`,
    others.length > 0 && `Its other files: ${others.slice(0, MAX_LISTED_FILES).join(", ")}${more}.`,
    secrets.length > 0 && `Its scripts get ${secrets.join(", ")} only when you run them with run_skill_script.`,
    `\n${Buffer.from(files.find(({ path }) => path === "SKILL.md")?.base64 ?? "", "base64")}`,
  ]
    .filter(Boolean)
    .join("\n");
}

async function run(call: ScriptCall, saveTo: string | undefined, signal: AbortSignal): Promise<string> {
  const { code, stdout, stderr } = await ask<ScriptResult>("run", call, signal);
  const output = Buffer.from(stdout, "base64");
  if (saveTo) {
    await mkdir(dirname(saveTo), { recursive: true });
    await writeFile(saveTo, output);
  }
  return [
    saveTo ? `${output.length} bytes of output are in ${saveTo}.` : bounded(output.toString().trimEnd(), MAX_SHOWN),
    stderr && `[standard error]\n${bounded(stderr.trimEnd(), MAX_SHOWN)}`,
    `[exit code ${code}]`,
  ]
    .filter(Boolean)
    .join("\n");
}

export function addSkillTools(server: McpServer, turnEnd: () => AbortSignal): void {
  server.registerTool(
    "list_skills",
    { description: "List this project's skills: instructions and scripts for particular kinds of work." },
    (call) => say(list(call.signal), call),
  );
  server.registerTool(
    "use_skill",
    {
      description: `Read a skill's instructions, and get a fresh copy of its files in ${AGENT_HOME}/skills.`,
      inputSchema: { skill: ScriptCall.shape.skill },
    },
    ({ skill }, call) => say(use(skill, call.signal), call),
  );
  server.registerTool(
    "run_skill_script",
    {
      description:
        "Run a skill's script with the skill's secrets. It runs as another user, from the stored skill and not from your copy. It can read your files by absolute path, but not write them.",
      inputSchema: {
        ...ScriptCall.shape,
        save_to: z
          .string()
          .refine(isAbsolute, "Give an absolute path")
          .optional()
          .describe("A file to write its standard output to, instead of showing it"),
      },
    },
    ({ save_to, ...asked }, call) => say(run(asked, save_to, AbortSignal.any([call.signal, turnEnd()])), call),
  );
}
