import { spawnSync } from "node:child_process";
import { createInterface } from "node:readline/promises";
import pLimit from "p-limit";
import { UserError } from "../../base/errors.ts";
import { type Command, isRoot } from "./command.ts";

/** Steps run side by side, but there is one terminal. */
const oneQuestionAtATime = pLimit(1);
let agreed = false;

/** Returns the command as it must be run to have root's rights: at once as root, otherwise through sudo. */
export async function asRoot(purpose: string, command: Command): Promise<Command> {
  if (isRoot()) return command;
  if (!(await oneQuestionAtATime(() => ask(purpose)))) {
    throw new UserError(
      "root_needed",
      `Deskhand needs root to ${purpose}. Run it in a terminal and allow sudo, or install Docker and start again.`,
    );
  }
  return ["sudo", "--non-interactive", ...command];
}

async function ask(purpose: string): Promise<boolean> {
  // With no terminal nobody can be asked, so a sudo that needs no password counts as the answer.
  if (!process.stdin.isTTY) return spawnSync("sudo", ["--non-interactive", "true"]).status === 0;
  agreed ||= await agrees(purpose);
  // This asks for the password only when sudo has forgotten it.
  return agreed && spawnSync("sudo", ["--validate"], { stdio: "inherit" }).status === 0;
}

async function agrees(purpose: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal
    .question(`Deskhand needs to ${purpose}. Use sudo for that, and for the rest of its set-up? [Y/n] `)
    .catch(() => "no");
  terminal.close();
  return /^(y|yes|)$/i.test(answer.trim());
}
