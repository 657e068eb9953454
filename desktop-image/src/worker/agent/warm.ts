import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { readlink, writeFile } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import type { AgentDescriptor, AgentSetting, Launch } from "@deskhand/protocol";
import { type AssignedAgent, shellWord } from "@deskhand/protocol/link";
import { ignore } from "../../shared/failures.ts";
import { RUNTIME } from "../../shared/places.ts";
import { within } from "../../shared/waiting.ts";
import { run } from "../desktop/programs.ts";
import type { LinkWatch } from "../link/keeper.ts";
import type { Connection } from "./connection.ts";
import { describeAgent, START_DEADLINE_MS, settingFor, writeLaunchFiles } from "./launch.ts";
import { type Program, startProgram } from "./program.ts";
import { rehearse, serveStandIn } from "./rehearsal.ts";

/** An agent program that a spare has started ahead of its task. It has been told nothing, and reports nothing. */
export interface WarmAgent {
  name: string;
  /** Resolves when it is warm. Rejects if it did not start, or has died since. */
  check(): Promise<void>;
  /** Hands it over if the task would have started it just so, and otherwise ends it. It is handed over only once. */
  adopt(
    setting: AgentSetting,
    environment: NodeJS.ProcessEnv,
  ): Promise<{ program: Program; connection: Connection } | undefined>;
  /** Does nothing once it has been handed over. */
  dismiss(): Promise<void>;
}

export interface WarmOptions {
  home: string;
  directory: string;
  environment: NodeJS.ProcessEnv;
  toolsUrl: Promise<string>;
  link: LinkWatch;
}

/** A running program's variables cannot be changed, but each bash that it starts reads this file. */
const TASK_VARIABLES = `${RUNTIME}/task-variables`;

export function warmAgent(choice: AssignedAgent, { environment, ...options }: WarmOptions): WarmAgent {
  const { directory, toolsUrl } = options;
  const descriptor = describeAgent(choice.name);
  const spent = new AbortController();
  let program: Program | undefined;
  let adopted = false;

  async function begin() {
    const setting = await settingFor(choice, { ...options, toolsUrl: await toolsUrl, gateUrl: undefined });
    const blank = { rules: "", standInUrl: await serveStandIn(spent.signal) };
    const launch = descriptor.launch({ ...setting, ...blank });
    const [read] = await Promise.all([listRead(descriptor, directory), writeLaunchFiles(launch)]);
    await passOn(environment);
    spent.signal.throwIfAborted();
    program = startProgram(launch.command, directory, { ...environment, BASH_ENV: TASK_VARIABLES, ...launch.env });
    return { program, blank, launch, read };
  }

  async function greet(started: Program, launch: Launch): Promise<Connection> {
    const { connect, placeOf } = await import("./connection.ts");
    const connection = await connect(started, launch);
    if (launch.rehearsal) await rehearse(connection, placeOf(launch, directory, await toolsUrl), launch.rehearsal);
    return connection;
  }

  const begun = begin();
  const greeted = begun.then((given) => within(greet(given.program, given.launch), { ms: START_DEADLINE_MS }));
  const connected = () => greeted.then((found) => (found?.disconnected.aborted ? undefined : found));
  greeted.catch(ignore);

  async function dismiss(): Promise<void> {
    if (adopted) return;
    spent.abort();
    // It shares its files with the next program.
    await begun.catch(ignore);
    await program?.stop();
  }

  async function fits(setting: AgentSetting, { DESKHAND_PLAN_DIR: _, ...variables }: NodeJS.ProcessEnv) {
    const { blank, launch, read } = await begun;
    const { DESKHAND_PLAN_DIR: _none, ...own } = environment;
    return (
      isDeepStrictEqual(variables, own) &&
      isDeepStrictEqual(descriptor.launch({ ...setting, ...blank }), launch) &&
      // Its working folder is gone if the checkout had to be made anew.
      (await readlink(`/proc/${program?.pid}/cwd`)) === setting.directory &&
      (await listRead(descriptor, setting.directory)) === read
    );
  }

  return {
    name: choice.name,
    dismiss,
    async check() {
      if (!(await connected())) throw new Error(`${descriptor.label} is not answering.`);
    },
    async adopt(setting, variables) {
      const isWanted = !spent.signal.aborted && (await fits(setting, variables).catch(ignore));
      const connection = isWanted && (await connected().catch(ignore));
      if (!connection || !program || spent.signal.aborted) return dismiss().then(() => undefined);
      adopted = true;
      spent.abort();
      await passOn(variables);
      return { program, connection };
    },
  };
}

function passOn({ DESKHAND_PLAN_DIR: plan, BASH_ENV = "" }: NodeJS.ProcessEnv): Promise<void> {
  const lines = [
    ...(plan === undefined ? [] : [`export DESKHAND_PLAN_DIR=${shellWord(plan)}`]),
    `export BASH_ENV=${shellWord(BASH_ENV)}`,
    'if [ -r "$BASH_ENV" ]; then . "$BASH_ENV"; fi\n',
  ];
  return writeFile(TASK_VARIABLES, lines.join("\n"));
}

/** The size and time of each file that the agent may have read as it started. A failed listing equals no other. */
function listRead({ readsAtStart = [] }: AgentDescriptor, directory: string): Promise<string> {
  const paths = readsAtStart.map((path) => `${directory}/${path}`).filter(existsSync);
  if (paths.length === 0) return Promise.resolve("");
  return run("find", ["-L", ...paths, "-type", "f", "-printf", "%p %s %T@\\n"]).catch(() => randomUUID());
}
