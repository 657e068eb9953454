import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline/promises";
import { listOf } from "@deskhand/protocol";
import pLimit from "p-limit";
import { UserError } from "../../base/errors.ts";
import { whileAsking } from "../progress/display.js";
import { type Command, findProgram, isRoot, run } from "./command.ts";

/** Steps run side by side, but there is one terminal. */
const oneQuestionAtATime = pLimit(1);
let agreed = false;

/** Returns the command as it must be run to have root's rights: at once as root, otherwise through sudo. */
export async function asRoot(purpose: string, command: Command): Promise<Command> {
  if (isRoot()) return command;
  await requestRoot([purpose]);
  // Not as arguments, which anyone can read, since a proxy's address may hold a password.
  return ["sudo", "--non-interactive", "--preserve-env=http_proxy,https_proxy,no_proxy", ...command];
}

/**
 * Gets sudo ready, with at most one question: its own for a password, or else ours before anything is installed.
 * Call it ahead of a long wait with all the purposes, while the person is still there.
 */
export async function requestRoot(purposes: string[], toInstall: string[] = []): Promise<void> {
  if (isRoot()) return;
  const all = toInstall.length > 0 ? [`install Debian packages (${toInstall.join(", ")})`, ...purposes] : purposes;
  if (await oneQuestionAtATime(() => isAllowed(all, toInstall.length > 0))) return;
  const remedy = findProgram("sudo") ? "Run it in a terminal and allow sudo" : "Install sudo";
  throw new UserError(
    "root_needed",
    `Deskhand needs root to ${listOf(all)}. ${remedy}, or give it a Docker engine that can reach a container registry.`,
  );
}

async function isAllowed(purposes: string[], installs: boolean): Promise<boolean> {
  const isFree = await run(["sudo", "--non-interactive", "true"]).then(
    () => true,
    () => false,
  );
  // With no terminal nobody can be asked, so a sudo that needs no password counts as the answer.
  if (!process.stdin.isTTY || !findProgram("sudo")) return isFree;
  if (isFree && (agreed || !installs)) return true;
  agreed = await whileAsking(() => {
    console.error(["", "Deskhand needs root, through sudo, to:", ...purposes.map((each) => `  - ${each}`)].join("\n"));
    return (isFree ? agrees() : givesPassword()).finally(() => console.error());
  });
  return agreed;
}

async function givesPassword(): Promise<boolean> {
  const [status] = await once(spawn("sudo", ["--validate"], { stdio: "inherit" }), "exit");
  return status === 0;
}

async function agrees(): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  const answer = await Promise.race([terminal.question("Go ahead? [Y/n] "), once(terminal, "close").then(() => "no")]);
  terminal.close();
  return /^(y|yes|)$/i.test(answer.trim());
}
