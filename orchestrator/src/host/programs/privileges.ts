import { spawnSync } from "node:child_process";
import { createInterface } from "node:readline/promises";
import pLimit from "p-limit";
import { UserError } from "../../base/errors.ts";
import { type Command, isRoot } from "./command.ts";

/** Steps run side by side, but there is one terminal. */
const oneQuestionAtATime = pLimit(1);

/** Returns the command as it must be run to have root's rights: at once as root, otherwise after asking. */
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
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`Deskhand needs to ${purpose}. Use sudo? [Y/n] `).catch(() => "no");
  terminal.close();
  return /^(y|yes|)$/i.test(answer.trim()) && spawnSync("sudo", ["--validate"], { stdio: "inherit" }).status === 0;
}
