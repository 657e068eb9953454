import { Command, CommanderError } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { readSettings } from "../../base/settings/settings.ts";
import { findServer } from "../client/server.ts";
import { addTask } from "./commands/task.ts";
import type { Context } from "./console/context.ts";
import { createOutput } from "./console/output.ts";

export async function createProgram(args: string[]): Promise<Command> {
  const program = new Command("deskhand")
    .description("Hand work to coding agents and watch them do it, each on its own Linux desktop")
    .version(manifest.version, "--version")
    .option("--json", "print the result as JSON")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeErr: () => {} });

  const settings = () => readSettings(process.env);
  const context: Context = {
    args,
    settings,
    server: () => findServer(settings()),
    output: createOutput(() => program.opts().json === true),
    show: async (route, input, describe) => context.output.result(await context.server().call(route, input), describe),
  };
  // `task new` is on the path of every start, and the other commands take a while to load.
  const commands = args[0] === "task" ? [addTask] : (await import("./commands/all.ts")).allCommands;
  for (const add of commands) add(program, context);
  throwUsageErrors(program);
  return program;
}

/** The errors that say what is wrong, but not what would be right. */
const MISUSES = ["excessArguments", "missingArgument", "unknownOption", "unknownCommand"].map(
  (name) => `commander.${name}`,
);

/** Commander would print a whole page of help where one line says it. */
function throwUsageErrors(command: Command): void {
  command.exitOverride((error) => {
    if (MISUSES.includes(error.code)) {
      const usage = `Usage: ${command.createHelp().commandUsage(command)}. Add --help for more.`;
      throw new CommanderError(2, error.code, `${error.message.replace(/'$/, "'.")} ${usage}`);
    }
    if (error.code !== "commander.help" || error.exitCode === 0) throw error;
    const names = command.commands.map((child) => child.name()).join(", ");
    throw new CommanderError(2, error.code, `Name a command after "${command.name()}": ${names}.`);
  });
  command.commands.forEach(throwUsageErrors);
}
