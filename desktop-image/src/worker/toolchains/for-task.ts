import { hash } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { NoticeLevel } from "@deskhand/protocol";
import type { Assignment } from "@deskhand/protocol/link";
import type { Emit } from "../link/keeper.ts";
import { rootOf } from "./shelf.ts";
import { installToolchains } from "./toolchains.ts";
import { createTries } from "./tries.ts";

export interface TaskToolchains {
  /** Follows the checkouts as they are now, and tries again what has failed. It does not wait for a download. */
  refresh(environment: NodeJS.ProcessEnv): void;
  /** What the agent has not been told of yet. */
  news(): string[];
}

/** Tells the thread and the agent each thing once, however often the task wakes. */
export function toolchainsOfTask(assignment: Assignment, home: string, emit: Emit): TaskToolchains {
  const told = join(rootOf(home), ".told");
  const news: string[] = [];
  const tries = createTries();

  function say(level: NoticeLevel, text: string): void {
    // The cause of one failure is worded a little differently each time.
    const mark = join(told, hash("sha256", assignment.taskId + text.split("The cause:")[0]));
    if (existsSync(mark)) return;
    emit({ type: "notice", level, text });
    if (level !== "info") news.push(text);
    try {
      mkdirSync(told, { recursive: true });
      writeFileSync(mark, "");
    } catch {
      // On a full disk it is said again.
    }
  }

  return {
    refresh: (environment) => void installToolchains({ home, project: assignment, environment, say, tries }),
    news: () => news.splice(0),
  };
}
