import type { NoticeLevel } from "@deskhand/protocol";
import type { Transact } from "../../base/events/transact.ts";
import { withTask } from "../aggregate/lock.ts";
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
    notice: (taskId, ...notice) => withTask(transact, taskId, (task) => addNotice(task, ...notice)),
    restate: (taskId, ...notice) => withTask(transact, taskId, (task) => restateNotice(task, ...notice)),
    async tellAgent(taskId, text, key) {
      await withTask(transact, taskId, (task) => addMessage(task, { author: "deskhand", mode: "queue", text, key }));
    },
  };
}
