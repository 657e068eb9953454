import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type AgentDescriptor, CUSTOM_AGENT, findAgent } from "@deskhand/protocol";
import { type AssignedAgent, outwardUrl } from "@deskhand/protocol/link";
import { ignore } from "../../shared/failures.ts";
import { DESKTOP_FILES } from "../../shared/places.ts";
import { deferred, within } from "../../shared/waiting.ts";
import type { Emit, LinkWatch } from "../link/keeper.ts";
import { acrossOutages } from "../link/outages.ts";
import { complaintOf } from "./complaint.ts";
import type { Conversation } from "./conversation.ts";
import { serveGate } from "./gate.ts";
import { watchCommands } from "./leftovers.ts";
import { fetchPackages } from "./packages.ts";
import { type Program, startProgram } from "./program.ts";
import type { Questions } from "./questions.ts";

/** All that an agent program is started with. */
export interface Setup {
  choice: AssignedAgent;
  rules: string;
}

/** One life of an agent program. */
export interface Run {
  setup: Setup;
  /** Relative to home. */
  stateFolders: string[];
  /** Resolves when its start, which has a deadline, has ended either way. */
  begun: Promise<void>;
  /** Stays pending if the program never comes up. */
  conversation: Promise<Conversation>;
  isOver(): boolean;
  /** The same, but it first waits to hear of a death that is under way. */
  isGone(): Promise<boolean>;
  /** Holds it still until the returned function is called. */
  pause(): Promise<() => void>;
  /** With a reason, this counts as a crash. */
  stop(reason?: string): Promise<void>;
}

export interface Place {
  directory: string;
  environment: NodeJS.ProcessEnv;
  toolsUrl: Promise<string>;
  /** Resolves when the startup script has ended, or has had its time. */
  startedUp: Promise<unknown> | undefined;
}

export interface RunOptions {
  home: string;
  questions: Questions;
  link: LinkWatch;
  emit: Emit;
}

const STATE_FOLDER = ".local/state/deskhand/agent";
const WORK_FOLDERS = ["repos", "specs", "inputs", "outputs", "scratch"];
const START_DEADLINE_MS = 180_000;
/** A dying program's connection closes just before its exit is reported. */
const EXIT_LAG_MS = 1000;

function describeAgent(name: string): AgentDescriptor {
  const descriptor = findAgent(name);
  if (descriptor) return descriptor;
  throw new Error(`This sandbox has no agent called "${name}".`);
}

export function beginRun(setup: Setup, place: Promise<Place>, { home, questions, link, emit }: RunOptions): Run {
  const { choice, rules } = setup;
  const descriptor = describeAgent(choice.name);
  const asks = choice.asks ?? false;
  const conversation = deferred<Conversation>();
  let program: Program | undefined;
  let opened: Conversation | undefined;
  const over = new AbortController();

  async function stop(reason?: string): Promise<void> {
    if (reason && !over.signal.aborted) emit({ type: "crashed", reason: `${descriptor.label} ${reason}` });
    over.abort();
    await program?.stop();
  }

  async function isGone(): Promise<boolean> {
    if (program && !over.signal.aborted && !opened?.isConnected()) await within(program.ended, { ms: EXIT_LAG_MS });
    // Alive but out of reach, it would fail every later turn.
    if (opened && !over.signal.aborted && !opened.isConnected()) await stop("closed its connection.");
    return over.signal.aborted;
  }

  async function start({ directory, environment, toolsUrl, startedUp }: Place): Promise<void> {
    // A project's own agent may be what its startup script installs.
    if (choice.name === CUSTOM_AGENT) await startedUp;
    if (over.signal.aborted) return;
    const stateFolder = join(home, STATE_FOLDER);
    await mkdir(stateFolder, { recursive: true });
    // The gateway puts in the real key, outside the sandbox.
    const { model: name, format, limits } = choice;
    const model = { name, format, limits, baseUrl: outwardUrl("model"), key: "placeholder" };
    const modules = await acrossOutages(link, () => fetchPackages(descriptor, home));
    const launch = descriptor.launch({
      home,
      directory,
      stateFolder,
      model,
      rules,
      asks,
      toolsUrl: await toolsUrl,
      modules,
      hostedTools: choice.hostedTools ?? false,
      workFolders: WORK_FOLDERS.map((name) => join(home, name)).filter(existsSync),
      gateUrl: asks
        ? await serveGate(async (...asked) => (await opened?.permits(...asked)) ?? false, over.signal)
        : undefined,
      shell: `${DESKTOP_FILES}/shell/bash`,
      guidance: ["AGENTS.md", "CLAUDE.md"].map((name) => join(directory, name)).find(existsSync),
      command: choice.command ?? "",
    });
    for (const [path, text] of Object.entries(launch.files ?? {})) {
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
    }
    // The protocol's schemas take a while to load, and the desktop does not need them.
    const { openConversation } = await import("./conversation.ts");
    if (over.signal.aborted) return;
    program = startProgram(launch.command, directory, { ...environment, ...launch.env });
    program.ended.then(stop).catch(ignore);
    const { pid } = program;
    const opening = openConversation({
      descriptor,
      rules,
      launch,
      asks,
      watchCommands: descriptor.leavesCommands && pid ? () => watchCommands(pid, modules) : undefined,
      program,
      directory,
      stateFolder,
      toolsUrl: await toolsUrl,
      questions,
      emit,
    });
    opened = await within(opening, { ms: START_DEADLINE_MS });
    if (!opened) throw new Error(`it gave no answer in ${START_DEADLINE_MS / 1000} s.`);
    conversation.resolve(opened);
  }

  return {
    setup,
    stateFolders: [STATE_FOLDER, ...(descriptor.stateFolders ?? [])],
    begun: place.then(start).catch(async (error) => {
      if (!(await isGone())) await stop(`did not start: ${complaintOf(error)}`);
    }),
    conversation: conversation.promise,
    isOver: () => over.signal.aborted,
    isGone,
    stop,
    pause: async () => program?.pause() ?? ignore,
  };
}
