import { createReadStream } from "node:fs";
import { createInterface } from "node:readline/promises";
import { decodeText } from "@deskhand/protocol";
import { readAll } from "@deskhand/protocol/link";
import { type Command, InvalidArgumentError } from "commander";
import { codeOf, messageOf, UserError } from "../../base/errors.ts";

const MAX_INPUT_BYTES = 8 * 1024 * 1024;

const fileProblems: Record<string, string> = {
  ENOENT: "there is no such file or folder",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
  ENOSPC: "the disk is full",
};

export function fileError(action: "read" | "write", file: string, error: unknown): UserError {
  const problem = fileProblems[codeOf(error) ?? ""] ?? messageOf(error);
  return new UserError("bad_file", `Cannot ${action} ${file}: ${problem}.`);
}

/** A file's text, or with `-`, standard input's. */
export async function readText(file: string): Promise<string> {
  const source = file === "-" ? process.stdin : createReadStream(file);
  const bytes = await readAll(source, MAX_INPUT_BYTES, () => new Error("it is larger than 8 MB")).catch((error) => {
    throw fileError("read", file === "-" ? "standard input" : file, error);
  });
  return decodeText(bytes);
}

/** The help for an argument that `textArgument` reads. */
export const TEXT = "the text, or - to read standard input";

export async function textArgument(text: string): Promise<string> {
  return text === "-" ? (await readText("-")).replace(/\n$/, "") : text;
}

/** Lets a command's text start with a dash, as a list does, while a mistyped option is still refused. */
export function allowDashText(command: Command, args: string[]): Command {
  const beforeMark = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  return command
    .allowUnknownOption()
    .allowExcessArguments()
    .hook("preAction", () => {
      const mistyped = command.args.find((arg) => /^--?[a-z][\w-]*(=\S*)?$/.test(arg) && beforeMark.includes(arg));
      if (mistyped) command.error(`unknown option '${mistyped}'. To send it as text, put -- before it.`);
      if (command.args.length > command.registeredArguments.length) {
        command.error("too many arguments. Put the text in quotes.");
      }
    });
}

export function parseSeconds(text: string): number {
  if (!/^\d+(\.\d+)?$/.test(text)) throw new InvalidArgumentError("Expected a number of seconds.");
  return Number(text);
}

export function parseTurn(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text.trim())) return Number(text);
  throw new InvalidArgumentError('Expected the number of a turn. "deskhand task turns ID" lists them.');
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Returns only if the person agrees to `action`, at the terminal or with `--yes`. `warning` is shown either way. */
export async function confirm(action: string, { yes }: { yes?: boolean }, warning = ""): Promise<void> {
  if (!yes && !process.stdin.isTTY) {
    throw new UserError("not_confirmed", `This would ${action}. ${warning && `${warning} `}Add --yes to confirm.`);
  }
  if (warning) process.stderr.write(`${warning}\n`);
  if (yes) return;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    terminal.once("close", () => resolve(""));
    terminal.question(`This will ${action}. Go on? [y/N] `).then(resolve, () => resolve(""));
  });
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new UserError("not_confirmed", "Nothing was changed.");
}
