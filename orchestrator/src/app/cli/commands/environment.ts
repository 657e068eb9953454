import { setTimeout as delay } from "node:timers/promises";
import { type Environment, type EnvironmentLog, environmentApi, setupApi } from "@deskhand/protocol";
import type { Command } from "commander";
import { UserError } from "../../../base/errors.ts";
import { describeBytes } from "../../../base/sizes.ts";
import { readText } from "../../client/input.ts";
import { isOutage } from "../../client/server.ts";
import type { Context } from "../console/context.ts";
import { harmless } from "../console/harmless.ts";
import { fields, passOn } from "../console/output.ts";

const LOOK_AGAIN_MS = 250;
const RESTART_PATIENCE_MS = 60_000;

const SOURCES = {
  setup: "the setup script",
  startup: "the startup script",
  toolchains: "the toolchains that the repositories name",
  none: "nothing: the project has no setup script",
};

function describeEnvironment({
  state,
  source,
  canPrepare,
  builtAt,
  bytes,
  outdated,
  waiting,
  failure,
}: Environment): string {
  return fields([
    ["State", state],
    ["Waiting", waiting],
    ["Made from", SOURCES[source]],
    ["Built", builtAt && new Date(builtAt).toLocaleString()],
    ["Size", bytes === null ? null : describeBytes(bytes)],
    ["Outdated", outdated],
    ["Last build", failure && `Failed. ${failure.reason}`],
    ["To speed up", canPrepare ? "Build it from the startup script: deskhand project set PROJECT prepare=true" : null],
  ]);
}

/** Prints the log until no build is wanted. A server that restarts meanwhile begins the build again. */
async function followBuild({ output, server }: Context, project: string): Promise<void> {
  let log: EnvironmentLog = { build: null, text: "", end: 0, building: true };
  let told: string | null = null;
  for (let heardAt = Date.now(); log.building; ) {
    await delay(LOOK_AGAIN_MS * (told ? 8 : 1));
    try {
      log = await server().call(environmentApi.log, {
        project,
        query: { build: log.build ?? undefined, end: log.end },
      });
      if (!output.isJson()) process.stdout.write(harmless(log.text));
      const waiting: string | null = log.build ? null : (await server().call(environmentApi.show, { project })).waiting;
      if (waiting && waiting !== told) output.tell(waiting);
      [told, heardAt] = [waiting, Date.now()];
    } catch (error) {
      if (!isOutage(error) || Date.now() - heardAt > RESTART_PATIENCE_MS) throw error;
    }
  }
}

export function addEnvironment(program: Command, context: Context): void {
  const { output, server, show } = context;
  const environment = program.command("environment").description("Prepare what a project's tasks start from");

  environment
    .command("build <project>")
    .description("Build the environment afresh, and show its log until that has ended")
    .action(async (project: string) => {
      await server().call(environmentApi.build, { project });
      await followBuild(context, project);
      const ended = await server().call(environmentApi.show, { project });
      if (output.isJson()) output.result(ended, describeEnvironment);
      if (ended.failure) throw new UserError("build_failed", `The build failed. ${ended.failure.reason}`);
      if (!ended.builtAt) throw new UserError("build_dropped", "The environment was dropped during the build.");
    });

  environment
    .command("show <project>")
    .description(environmentApi.show.summary)
    .action((project: string) => show(environmentApi.show, { project }, describeEnvironment));

  environment
    .command("log <project>")
    .description("Show the log of the latest build")
    .action((project: string) =>
      show(environmentApi.log, { project, query: {} }, ({ text }) => text.trimEnd() || "No build has begun."),
    );

  environment
    .command("drop <project>")
    .description(environmentApi.drop.summary)
    .option("--yes", "accepted, though nothing is asked: an environment can be built again")
    .action((project: string) => show(environmentApi.drop, { project }, () => "Dropped the environment."));

  environment
    .command("script <project> [file]")
    .description("Print the setup script, or commit and push a file as the new one")
    .action(async (project: string, file: string | undefined) => {
      const script = file === undefined ? undefined : await readText(file);
      const current = await server().call(setupApi.show, { project });
      if (script !== undefined) {
        await show(setupApi.save, { project, body: { script, seen: current.commit } }, () => "Saved the setup script.");
      } else if (output.isJson()) output.result(current, () => "");
      else await passOn(process.stdout)(Buffer.from(current.script));
    });
}
