import type { NoticeLevel } from "@deskhand/protocol";
import type { Transact } from "../../base/db/transact.ts";
import { lockTask } from "../sandboxes/store.ts";
import { addMessage, addNotice, restateNotice } from "./entries.ts";

/** How other concepts speak in a task's thread. With a `key`, saying the same thing again adds nothing. */
export interface Reporter {
  /** Tells the person. */
  notice(taskId: string, level: NoticeLevel, text: string, key?: string): Promise<void>;
  /** Tells the person, in place of what was said under this key. */
  restate(taskId: string, level: NoticeLevel, text: string, key: string): Promise<void>;
  /** Tells the agent, in a turn of its own after the present one, and shows that in the thread. */
  tellAgent(taskId: string, text: string, key?: string): Promise<void>;
}

export function createReporter(transact: Transact): Reporter {
  return {
    notice: (taskId, level, text, key) =>
      transact(async (unit) => {
        await lockTask(unit.tx, taskId);
        await addNotice(unit, taskId, level, text, key);
      }),
    restate: (taskId, level, text, key) =>
      transact(async (unit) => {
        await lockTask(unit.tx, taskId);
        await restateNotice(unit, taskId, level, text, key);
      }),
    tellAgent: (taskId, text, key) =>
      transact(async (unit) => {
        await lockTask(unit.tx, taskId);
        await addMessage(unit, taskId, { author: "deskhand", mode: "queue", text, key });
      }),
  };
}
