import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { type Task, taskApi } from "@deskhand/protocol";
import { UserError } from "../../../base/errors.ts";
import { isOutage } from "../../client/server.ts";
import type { Context } from "./context.ts";
import { describeSandbox } from "./describe.ts";

const RETRY_MS = 500;
const LOOK_AGAIN_MS = 2000;
const REPLY_GRACE_MS = 10_000;
/** How long a server that has not answered once is taken to be restarting, rather than off. */
const FIRST_ANSWER_MS = 20_000;

interface Waiting {
  timeoutSeconds?: number;
  /** How often `until` and `onTask` hear of the task. */
  everySeconds?: number;
  /** Ends the wait early. */
  until?(task: Task): boolean;
  /** A turn that an outage ended is not the end while the task is to try again by itself. */
  throughRetries?: boolean;
  onTask?(task: Task): Promise<void> | void;
}

/** Returns once the task has settled or needs a person. The server may restart meanwhile, even on another port. */
export async function waitForTask(context: Context, id: string, waiting: Waiting): Promise<Task> {
  const { timeoutSeconds = Number.POSITIVE_INFINITY, everySeconds = 30, until, throughRetries, onTask } = waiting;
  const { home, url } = context.settings();
  const started = Date.now();
  const deadline = started + timeoutSeconds * 1000;
  const patience = url || existsSync(join(home, "token")) ? FIRST_ANSWER_MS : 0;
  let last: Task | undefined;
  do {
    // The first answer is asked for at once, since it is what tells a restarting server from one that is off.
    const seconds = last ? Math.max(0, Math.min(everySeconds, (deadline - Date.now()) / 1000)) : 0;
    const signal = AbortSignal.timeout(Math.ceil(seconds * 1000) + REPLY_GRACE_MS);
    try {
      const { task, timedOut } = await context.server().call(taskApi.wait, { task: id, query: { seconds }, signal });
      last = task;
      await onTask?.(task);
      if (throughRetries && task.retry && !timedOut) await delay(Math.min(LOOK_AGAIN_MS, seconds * 1000));
      else if (!timedOut || until?.(task)) return task;
    } catch (error) {
      const givenUp = !last && Date.now() + RETRY_MS >= Math.min(deadline, started + patience);
      if (!isOutage(error) || givenUp) throw error;
      await delay(RETRY_MS);
    }
  } while (Date.now() < deadline);
  const state = last ? ` It was last ${last.stage}, with its sandbox ${describeSandbox(last.sandbox)}.` : "";
  throw new UserError("timed_out", `Timed out after ${timeoutSeconds} s waiting for task ${id}.${state}`);
}
