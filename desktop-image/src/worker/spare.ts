import type { CallInput } from "@deskhand/protocol/link";
import { ignore } from "../shared/failures.ts";
import { describeAgent } from "./agent/launch.ts";
import { createQuestions } from "./agent/questions.ts";
import { type WarmAgent, warmAgent } from "./agent/warm.ts";
import type { Surroundings } from "./attempt.ts";
import type { Place } from "./exec.ts";
import { createFiles } from "./files/files.ts";
import { createStartup } from "./startup/startup.ts";

export interface Spare {
  /** Undefined for an agent that cannot be started ahead. */
  agent: WarmAgent | undefined;
  /** Resolves when the editor and the agent are up. Rejects if the agent is not. */
  check(): Promise<void>;
}

/** Starts all that can be started before there is a task. */
export function warmUp(
  { agent: choice, relayedTools = [], resolution }: CallInput<"warm">,
  { directory, environment }: Place,
  { home, desktop, browser, keeper: { link }, serveTools }: Surroundings,
): Spare {
  const shown = desktop.display.resize(resolution).then(() => desktop.editor.openFolder(directory));
  // An agent lists its tools as it starts, but calls none until the task's own have taken the place of these.
  const toolsUrl = serveTools({
    browser,
    relayed: relayedTools,
    files: createFiles({ home, directory, patterns: [], link, emit: ignore }),
    questions: createQuestions(ignore, async () => {}),
    startup: createStartup({ terminal: desktop.terminal, home, emit: ignore }),
    turnEnd: () => AbortSignal.abort(),
  });
  const agent =
    choice && describeAgent(choice.name).readsAtStart
      ? warmAgent(choice, { home, directory, environment, link, toolsUrl })
      : undefined;
  return { agent, check: () => Promise.all([shown, agent?.check()]).then(ignore) };
}
