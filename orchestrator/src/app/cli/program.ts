import { Command, CommanderError } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { readSettings } from "../../base/settings/settings.ts";
import { findServer } from "../client/server.ts";
import { addAccess } from "./commands/access.ts";
import { addAgent } from "./commands/agent.ts";
import { addApply } from "./commands/apply.ts";
import { addBackup } from "./commands/backup.ts";
import { addDemo } from "./commands/demo.ts";
import { addFiles } from "./commands/files.ts";
import { addForge } from "./commands/forge.ts";
import { addInstallation } from "./commands/installation.ts";
import { addIntegration } from "./commands/integration.ts";
import { addNeeds } from "./commands/needs.ts";
import { addNet } from "./commands/net.ts";
import { addProject } from "./commands/project.ts";
import { addProvider } from "./commands/provider.ts";
import { addSecret } from "./commands/secret.ts";
import { addSkill } from "./commands/skill.ts";
import { addTask } from "./commands/task.ts";
import { addUsage } from "./commands/usage.ts";
import type { Context } from "./console/context.ts";
import { createOutput } from "./console/output.ts";

export function createProgram(args: string[]): Command {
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
  for (const add of [
    addInstallation,
    addDemo,
    addApply,
    addProject,
    addTask,
    addFiles,
    addSkill,
    addNeeds,
    addNet,
    addAgent,
    addProvider,
    addUsage,
    addAccess,
    addSecret,
    addIntegration,
    addForge,
    addBackup,
  ])
    add(program, context);
  throwUsageErrors(program);
  return program;
}

/** Commander would print a whole page of help where one line says it. */
function throwUsageErrors(command: Command): void {
  command.exitOverride((error) => {
    if (error.code !== "commander.help" || error.exitCode === 0) throw error;
    const names = command.commands.map((child) => child.name()).join(", ");
    throw new CommanderError(2, error.code, `Name a command after "${command.name()}": ${names}.`);
  });
  command.commands.forEach(throwUsageErrors);
}
