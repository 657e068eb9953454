import { isDeepStrictEqual } from "node:util";
import { listUnsaved, type Unsaved } from "@deskhand/protocol";
import {
  type CheckpointLimits,
  checkpointLimits,
  chunksOf,
  type Manifest,
  outwardUrl,
  type SavedFile,
} from "@deskhand/protocol/link";
import pLimit from "p-limit";
import pRetry from "p-retry";
import { logFailure } from "../../shared/failures.ts";
import { deferred } from "../../shared/waiting.ts";
import type { Emit } from "../link/keeper.ts";
import type { Part } from "../workspace/mend.ts";
import { readState } from "../workspace/volume.ts";
import { type CaptureOptions, createCapture, type Round } from "./capture/capture.ts";
import { createStore, Incomplete, isDropped, NOWHERE } from "./common/store.ts";
import { gather, unsavedOf } from "./omissions.ts";
import { type InPlace, restoreInPlace } from "./restore/in-place.ts";
import { restoreManifest } from "./restore/restore.ts";

export interface Checkpointer {
  /** Applies the last checkpoint, if there is one, to fresh clones. False if there is none. */
  restore(part?: Part): Promise<boolean>;
  /** Resolves once all that is in the sandbox now is durable outside it, except what it returns. */
  save(): Promise<Unsaved | null>;
  /**
   * Saves what a turn begins from, and has it kept. It resolves as soon as the agent may be prompted, which is once its
   * own state is read: the server holds back the model's answer, and so every edit, until the rest is saved.
   */
  saveBefore(promptId: string): Promise<void>;
  /** Saves what a turn has left, and has it kept. */
  saveAfter(promptId: string): Promise<void>;
  /** While it is held, no save stores anything. */
  hold(isHeld: boolean): void;
  /** Replaces the work on the volume with the last checkpoint's. */
  goBack(reclone: InPlace["reclone"]): Promise<void>;
  /** Saves whatever changes, until the returned function is called. `look` is called before each save. */
  watch(look?: () => void): () => void;
}

export interface CheckpointerOptions extends Omit<CaptureOptions, "limits"> {
  emit: Emit;
  /** Called before a whole checkpoint is applied. */
  makeWay?(): Promise<void>;
  storeUrl?: string;
  limits?: CheckpointLimits;
  intervalMs?: number;
}

/** Leaves room for the save itself within the 30 s that are promised. */
const INTERVAL_MS = 20_000;
/** One failure is usually a link that is on its way back. */
const FAILURES_BEFORE_NOTICE = 3;
const TRIES = 3;
const MAX_LISTED_OMISSIONS = 200;
const MAX_NAMED_OMISSIONS = 10;

type Occasion = Pick<Round, "isRoutine" | "takeState">;

interface Stored {
  manifest: Manifest | null;
  chunks: Set<string>;
}

export function createCheckpointer(options: CheckpointerOptions): Checkpointer {
  const { assignment, home, emit, limits = checkpointLimits, intervalMs = INTERVAL_MS } = options;
  const store = createStore(options.storeUrl ?? outwardUrl("store"));
  const capture = createCapture({ ...options, limits });
  const warn = (text: string) => emit({ type: "notice", level: "warning", text });

  /** Until then, the volume lacks what the last checkpoint has, and must not replace it. */
  let isRestored = false;
  let isHeld = false;
  /** What the store holds; undefined while that is unknown. */
  let stored: Stored | undefined;
  const disowned = new Set<string>();
  /** What the thread has heard is left out. A database that is busy now and then is named once. */
  const told = new Set<string>();
  const oneAtATime = pLimit(1);
  let next: Promise<Unsaved | null> | undefined;

  async function saveOnce(resend: boolean, occasion: Occasion): Promise<Unsaved | null> {
    const before = stored ?? describe(await store.latest());
    stored = undefined;
    const upload = store.upload(resend ? new Set() : before.chunks);
    try {
      const captured = await capture(upload, { previous: before.manifest, disowned, ...occasion });
      for (const path of before.manifest?.omitted ?? []) told.add(path);
      const left = gather(captured.omitted);
      const listed = left.slice(0, MAX_LISTED_OMISSIONS);
      const fresh = listed.filter(([path]) => !told.has(path));
      const manifest = { ...captured.manifest, omitted: listed.map(([path]) => path) };
      if (!resend && isDeepStrictEqual(manifest, before.manifest)) {
        upload.abort();
        stored = before;
        return unsavedOf(left);
      }
      await upload.commit(JSON.stringify(manifest));
      stored = describe(manifest);
      const news = unsavedOf(fresh, MAX_NAMED_OMISSIONS);
      if (news) warn(`Left out of checkpoints, and so only on this sandbox's volume: ${listUnsaved(news)}.`);
      return unsavedOf(left);
    } catch (error) {
      upload.abort();
      throw error;
    }
  }

  async function saveNow(occasion: Occasion = { isRoutine: false }): Promise<Unsaved | null> {
    if (isHeld) return null;
    // The workspace records its state only after a restore, perhaps in an earlier start of this volume.
    isRestored ||= (await readState(home)) !== null;
    if (!isRestored) throw new Error("The last checkpoint has not been restored here yet.");
    let resend = false;
    return pRetry(() => saveOnce(resend, occasion), {
      retries: TRIES - 1,
      minTimeout: 0,
      shouldRetry({ error }) {
        if (!(error instanceof Incomplete)) return isDropped(error);
        for (const commit of error.lacking.commits) disowned.add(commit);
        resend = error.lacking.chunks > 0;
        return true;
      },
    });
  }

  /** A save under way may have passed a file already, so callers share the one that follows it. */
  function save(): Promise<Unsaved | null> {
    next ??= oneAtATime(() => {
      next = undefined;
      return saveNow();
    });
    return next;
  }

  return {
    save,
    saveAfter: (promptId) => oneAtATime(() => store.keep("after", promptId, () => saveNow())),

    saveBefore(promptId) {
      const mayPrompt = deferred();
      let state: SavedFile[] | undefined;
      const saveStart = (heard: Promise<unknown>) =>
        saveNow({
          isRoutine: false,
          async takeState(read, previous) {
            // Before a task's first checkpoint there is no conversation, and by a second try it has moved on.
            state ??= previous ? await read() : [];
            void heard.then(() => mayPrompt.resolve());
            return state;
          },
        });
      void oneAtATime(() => store.keep("before", promptId, saveStart))
        .catch(logFailure("The checkpoint from before a turn was not kept"))
        .finally(mayPrompt.resolve);
      return mayPrompt.promise;
    },

    restore: (part) =>
      oneAtATime(async () => {
        isRestored = false;
        const manifest = await store.latest();
        if (manifest) {
          emit({ type: "progress", step: "Restoring the last checkpoint" });
          if (!part) await options.makeWay?.();
          await restoreManifest(manifest, { store, assignment, home, part, warn });
        }
        stored = describe(manifest);
        isRestored = true;
        return manifest !== null;
      }),

    hold(held) {
      isHeld = held;
    },

    goBack: (reclone) =>
      oneAtATime(async () => {
        const manifest = await store.latest();
        if (!manifest) throw new Error("The server has no checkpoint to go back to.");
        const survey = async () => (await capture(NOWHERE, { previous: null, disowned, isRoutine: false })).manifest;
        await restoreInPlace(manifest, { survey, reclone }, { store, assignment, home, warn });
        stored = describe(manifest);
      }),

    watch(look) {
      let failures = 0;
      const timer = setInterval(() => {
        look?.();
        if (oneAtATime.pendingCount > 0) return;
        oneAtATime(() => saveNow({ isRoutine: true })).then(
          () => {
            failures = 0;
          },
          (error: Error) => {
            if (++failures === FAILURES_BEFORE_NOTICE) warn(`Checkpoints are not being saved: ${error.message}`);
          },
        );
      }, intervalMs).unref();
      return () => clearInterval(timer);
    },
  };
}

function describe(manifest: Manifest | null): Stored {
  return { manifest, chunks: manifest ? chunksOf(manifest) : new Set() };
}
