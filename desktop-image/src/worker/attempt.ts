import { rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Unsaved } from "@deskhand/protocol";
import type { Assignment } from "@deskhand/protocol/link";
import { ignore, logFailure, reasonOf } from "../shared/failures.ts";
import { within } from "../shared/waiting.ts";
import { createAgent } from "./agent/agent.ts";
import { createFollower } from "./agent/follow.ts";
import { readImages } from "./agent/images.ts";
import { STATE_FOLDER } from "./agent/launch.ts";
import { createQuestions, NOBODY, type Questions } from "./agent/questions.ts";
import { createTurns, type Turns } from "./agent/turns.ts";
import type { WarmAgent } from "./agent/warm.ts";
import type { Browser } from "./browser/browser.ts";
import { watchChecklist } from "./checklist.ts";
import { createCheckpointer } from "./checkpoints/checkpointer.ts";
import { type Control, createControl } from "./control/control.ts";
import type { Desktop } from "./desktop/desktop.ts";
import { reportDiskUse } from "./disk.ts";
import { makeEnvironment } from "./environment.ts";
import { furnish } from "./environments/restore.ts";
import type { Place } from "./exec.ts";
import { createFiles, type Files } from "./files/files.ts";
import { createHold, type Hold } from "./hold.ts";
import type { Keeper } from "./link/keeper.ts";
import type { Recorder } from "./recording/recorder.ts";
import { createSaving } from "./saving.ts";
import { createStartup } from "./startup/startup.ts";
import { toolchainsOfTask } from "./toolchains/for-task.ts";
import type { ServeTools } from "./tools/server.ts";
import { createWorkspace } from "./workspace/workspace.ts";

/** All that a sandbox does once it knows its task. */
export interface Attempt {
  directory: string;
  /** Resolves when the repositories are in place. */
  place: Promise<Place>;
  /** Null in a sandbox with no agent. */
  turns: Turns | null;
  questions: Questions;
  files: Files;
  control: Control;
  stillness: Pick<Hold, "begin" | "release">;
  save(final: boolean): Promise<Unsaved | null>;
  checkpoint(): Promise<void>;
  runStartup(script: string): void;
}

export interface Surroundings {
  home: string;
  desktop: Desktop;
  browser: Browser;
  keeper: Keeper;
  recorder: Pick<Recorder, "follow">;
  serveTools: ServeTools;
}

/** What a spare has done, or is still doing. */
interface HeadStart {
  ground: Promise<unknown> | undefined;
  warm: WarmAgent | undefined;
}

const EDITOR_HEAD_START_MS = 3000;
const FIRST_FRAME_MS = 150;
const REDRAW_MS = 1000;

export function beginAttempt(assignment: Assignment, surroundings: Surroundings, { ground, warm }: HeadStart): Attempt {
  const { home, desktop, browser, keeper, recorder, serveTools } = surroundings;
  const { emit, link } = keeper;
  const { relayedTools: relayed = [], unattended } = assignment;
  const questions: Questions = unattended ? NOBODY : createQuestions(emit, async (inCall) => turns?.catchUp(inCall));
  const startup = createStartup({ terminal: desktop.terminal, home, emit });
  const agent =
    assignment.agent &&
    createAgent({ choice: assignment.agent, rules: assignment.rules ?? "" }, { home, questions, link, emit, warm });
  const workspace = createWorkspace({ assignment, home, emit });
  const checkpointer = createCheckpointer({
    assignment,
    home,
    stateFolders: () => agent?.stateFolders() ?? [],
    makeWay,
    emit,
  });
  const patterns = assignment.syncPatterns ?? [];
  const files = createFiles({ home, directory: workspace.directory, patterns, link, emit });
  const saving = createSaving({ workspace, checkpointer, sync: files.sync, link, emit });
  const stillness = createHold({ agent, saving, workspace, checkpointer });
  const { directory } = workspace;
  const control = createControl({ home, directory, agent });
  // While a person has control, Zed stays where they put it.
  const reveal = (path: string, line: number) => void (control.isHeld() || desktop.editor.reveal(path, line));
  const follow = createFollower({ terminal: desktop.terminal, editor: { reveal } }, directory);
  let lookAtChecklist = async (): Promise<void> => {};
  let stopWatching = (): void => {};
  let turn = new AbortController();
  let hold: Promise<unknown> | undefined;

  /** A spare's agent has files open where a saved conversation is about to go. */
  async function makeWay(): Promise<void> {
    await warm?.dismiss();
    await rm(join(home, STATE_FOLDER), { recursive: true, force: true });
  }

  async function prepare(): Promise<Place> {
    await ground?.catch(ignore);
    if (!agent) await warm?.dismiss();
    const [environment] = await Promise.all([
      makeEnvironment(assignment, home),
      furnish(assignment, { home, link, emit }, (unpack) => workspace.prepare(checkpointer.restore, unpack)),
    ]);
    if (assignment.rewound) await workspace.goBack(checkpointer.goBack);
    return { directory, environment };
  }

  async function bringUp(): Promise<void> {
    desktop.display.showTitle(assignment.title);
    const resized = desktop.display.resize(assignment.resolution).catch(logFailure("The desktop was not resized"));
    const { environment } = await place;
    emit({ type: "progress", step: "Opening the editor" });
    const shown = resized
      .then(() => desktop.editor.openFolder(directory))
      .catch(logFailure("Zed did not open the folder"));
    desktop.terminal.enter(directory, environment);
    if (assignment.startup) {
      startup.run(assignment.startup.script);
      hold = within(startup.ended(), { ms: assignment.startup.holdSeconds * 1000 });
    }
    // On a small machine the two starts slow each other, and a person is waiting to see the desktop.
    const firstFrameSent = warm ? Promise.resolve() : shown.then(() => sleep(FIRST_FRAME_MS));
    void within(firstFrameSent, { ms: EDITOR_HEAD_START_MS }).then(() =>
      agent?.start({
        directory,
        environment,
        startedUp: hold,
        toolsUrl: serveTools({ files, browser, questions, turnEnd: () => turn.signal, startup, relayed }),
      }),
    );
    stopWatching = checkpointer.watch(workspace.reportDamage);
    if (assignment.planFolder)
      lookAtChecklist = watchChecklist(join(home, "specs", assignment.planFolder, "tasks.md"), emit);
    void reportDiskUse(home, emit);
    await shown;
    emit({ type: "ready" });
    // A spare's editor is still drawing the new checkout.
    if (warm) await sleep(REDRAW_MS);
    // A checkout that is destroyed is mended from its last checkpoint, so it needs one from the start.
    checkpointer.save().catch(logFailure("The first checkpoint was not saved"));
  }

  const toolchains = toolchainsOfTask(assignment, home, emit);
  const place = prepare().then((prepared) => {
    toolchains.refresh(prepared.environment);
    return prepared;
  });
  bringUp().catch((error) => emit({ type: "start_failed", reason: reasonOf(error) }));

  const turns =
    agent &&
    createTurns({
      emit(event) {
        emit(event);
        recorder.follow(event);
      },
      link,
      conversation: (setup) => agent.conversation(setup).finally(() => hold),
      async notes() {
        const wasCurrent = workspace.isCurrent();
        const notes = await workspace.beforeTurn();
        if (!wasCurrent) toolchains.refresh((await place).environment);
        return [...notes, ...toolchains.news(), ...startup.news()];
      },
      onCall(key, call) {
        control.onCall(call.tool);
        follow(key, call);
      },
      fetchInputs: files.fetchAttached,
      readImages: (inputs) => readImages(inputs.map(({ path }) => join(home, "inputs", path))),
      withdrawQuestions() {
        questions.withdrawAll();
        turn.abort();
        turn = new AbortController();
      },
      begin: checkpointer.saveBefore,
      settle: (promptId) => lookAtChecklist().then(() => saving.settle(promptId)),
      isGone: agent.isGone,
      giveUp: () => void agent.stop("did not stop when it was interrupted."),
    });

  return {
    directory,
    place,
    turns,
    control,
    stillness,
    questions,
    files,

    async save(final) {
      if (final) {
        stopWatching();
        questions.outlast();
        await agent?.stop();
      }
      await place;
      return stillness.save();
    },

    checkpoint: () => place.then(checkpointer.save).then(ignore),

    runStartup(script) {
      place.then(() => startup.run(script), logFailure("The startup script was not run"));
    },
  };
}
