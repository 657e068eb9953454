import { CUSTOM_AGENT } from "@deskhand/protocol";
import type { AssignedAgent } from "@deskhand/protocol/link";
import { ignore } from "../../shared/failures.ts";
import { deferred, within } from "../../shared/waiting.ts";
import type { Emit, LinkWatch } from "../link/keeper.ts";
import { complaintOf } from "./complaint.ts";
import type { Conversation } from "./conversation.ts";
import { serveGate } from "./gate.ts";
import { describeAgent, START_DEADLINE_MS, STATE_FOLDER, settingFor, writeLaunchFiles } from "./launch.ts";
import { watchCommands } from "./leftovers.ts";
import { type Program, startProgram } from "./program.ts";
import type { Questions } from "./questions.ts";
import type { WarmAgent } from "./warm.ts";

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
  /** In a spare, the program that is running already. */
  warm?: WarmAgent | undefined;
}

/** A dying program's connection closes just before its exit is reported. */
const EXIT_LAG_MS = 1000;

export function beginRun(setup: Setup, place: Promise<Place>, options: RunOptions): Run {
  const { home, questions, link, emit, warm } = options;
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
    const gateUrl = asks
      ? await serveGate(async (...asked) => (await opened?.permits(...asked)) ?? false, over.signal)
      : undefined;
    const given = { home, directory, link, gateUrl, toolsUrl: await toolsUrl };
    // Another agent's packages take the place of the warm one's.
    if (warm?.name !== choice.name) await warm?.dismiss();
    const setting = { ...(await settingFor(choice, given)), rules };
    const launch = descriptor.launch(setting);
    const adopted = await warm?.adopt(setting, environment);
    await writeLaunchFiles(launch);
    if (over.signal.aborted) return adopted?.program.stop();
    const started = adopted?.program ?? startProgram(launch.command, directory, { ...environment, ...launch.env });
    program = started;
    program.ended.then(stop).catch(ignore);
    const { pid } = program;
    // The protocol's schemas take a while to load, and the desktop does not need them.
    const opening = Promise.all([import("./connection.ts"), import("./conversation.ts")]).then(
      async ([{ connect }, { openConversation }]) =>
        openConversation({
          ...setting,
          descriptor,
          launch,
          watchCommands: descriptor.leavesCommands && pid ? () => watchCommands(pid, setting.modules) : undefined,
          connection: adopted?.connection ?? (await connect(started, launch)),
          questions,
          emit,
        }),
    );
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
