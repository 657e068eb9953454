import type { DeskEvent } from "@deskhand/protocol/link";
import type { Db } from "../../base/db/db.ts";
import { storable } from "../../base/db/text.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Caller } from "../../base/outward.ts";
import type { Settings } from "../../base/settings/settings.ts";
import type { LockedTask } from "../../work/aggregate/lock.ts";
import { addEntry, findEntry, foldPieces } from "../../work/threads/entries.ts";
import { addPiece, preparePieces } from "../../work/threads/pieces.ts";
import type { EntryRow } from "../../work/threads/tables.ts";

/** Keeps a sandbox from naming an entry that it did not write. */
export const DESK_KEY_PREFIX = "desk:";
const MAX_REPLY = 200_000;
const CUT_NOTE = "\n\n[… the rest of this reply is cut …]";

type TextEvent = Extract<DeskEvent, { type: "text" }>;

/** Stores one link's streamed text. After a failure it is of no more use, and neither is the link. */
export interface TextWriter {
  write(task: LockedTask, event: TextEvent, at: Date): Promise<void>;
  /** Stores it and the journal's number with no transaction around them. False if it needs `write` instead. */
  writeAlone(event: TextEvent, journalNumber: number): Promise<boolean>;
  finish(task: LockedTask): Promise<void>;
}

/** Only text may change such an entry, and text may change no other. */
export const isStreamed = ({ detail }: EntryRow): boolean => detail.kind === "reply" || detail.kind === "thought";

function fit(before: string, delta: string): string {
  const room = MAX_REPLY - before.length;
  if (room < 0) return "";
  return delta.length > room ? storable(delta.slice(0, room)) + CUT_NOTE : delta;
}

export function createTextWriter(
  { db, bus, settings }: { db: Db; bus: Bus; settings: Pick<Settings, "silenceSeconds"> },
  caller: Caller,
): TextWriter {
  const addAlone = preparePieces(db, bus, caller);
  // Only a transaction tells the turn that the agent was heard, so there is one in each hundredth of the silence allowed.
  const aloneForMs = settings.silenceSeconds * 10;
  let aloneUntil = 0;
  /** The whole entry that last had text. It cannot go stale, since one link writes. */
  let growing: EntryRow | undefined;

  async function finish(task: LockedTask): Promise<void> {
    growing = undefined;
    await foldPieces(task);
  }

  return {
    finish,
    async write(task, { key: ownKey, kind, delta }, at) {
      const key = DESK_KEY_PREFIX + ownKey;
      if (growing?.key !== key) await finish(task);
      const row = growing ?? (await findEntry(task.tx, task.id, key));
      const text = fit(row?.text ?? "", delta);
      if (!row) growing = await addEntry(task, key, text, { kind }, at);
      else if (isStreamed(row)) growing = text ? await addPiece(task, row, text) : row;
      aloneUntil = performance.now() + aloneForMs;
    },
    async writeAlone({ key, delta }, journalNumber) {
      if (growing?.key !== DESK_KEY_PREFIX + key || performance.now() > aloneUntil) return false;
      const text = fit(growing.text, delta);
      if (text) growing = await addAlone(growing, text, journalNumber);
      return text !== "";
    },
  };
}
