import { randomUUID } from "node:crypto";
import { mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { within } from "../../shared/waiting.ts";
import { createOutputReader } from "../startup/output.ts";
import { toRunnable } from "../startup/script.ts";
import { comeToRest, type Patience } from "./at-rest.ts";
import { startFamily } from "./family.ts";

export interface ScriptRun {
  script: string;
  /** It is the startup script, which may start servers and never return. */
  standsIn: boolean;
  /** By default "setup" or "startup". */
  name?: string;
  /** Makes the command that runs it, from its own interpreter. */
  through?(interpreter: string[]): string[];
  directory: string;
  environment: NodeJS.ProcessEnv;
  log(text: string): Promise<void>;
  signal: AbortSignal;
  /** Runs when the script is through, before what it left running is ended. */
  beforeEnding?(): Promise<void>;
  patience?: Patience;
}

export class ScriptFailure extends Error {
  constructor(
    name: string,
    readonly status: number,
  ) {
    super(`The ${name} script failed with status ${status}.`);
  }
}

/** What a startup script left in the background may be an install, but also a server that is never idle. */
const BACKGROUND_MS = 5 * 60_000;

/** Runs a script, and ends all that it left running. Throws a sentence if it fails. */
export async function runScript(run: ScriptRun): Promise<void> {
  const { standsIn, log, signal, name = standsIn ? "startup" : "setup" } = run;
  const { text, interpreter } = toRunnable(run.script);
  const path = join(await mkdtemp(join(tmpdir(), "deskhand-")), `${name}.sh`);
  await writeFile(path, text, { mode: 0o755 });
  const family = startFamily([...(run.through?.(interpreter) ?? interpreter), path], run.directory, run.environment);
  const logged = (async () => {
    const read = createOutputReader(randomUUID());
    for await (const chunk of family.output.setEncoding("utf8")) for (const piece of read(chunk)) await log(piece.text);
    for (const piece of read("\n")) if (piece.text !== "\n") await log(piece.text);
  })();

  const over = new AbortController();
  let status: number | undefined;
  const ended = family.status.then((code) => {
    status = code;
    return standsIn && code === 0 ? within(family.gone, { ms: BACKGROUND_MS, signal: over.signal }) : undefined;
  });
  const watched = { members: family.members, hasEnded: () => status !== undefined };
  try {
    const rested = standsIn ? [comeToRest(watched, over.signal, run.patience)] : [];
    await within(Promise.race([ended, ...rested]), { signal });
    signal.throwIfAborted();
    if (status) throw new ScriptFailure(name, status);
    family.halt();
    if (status === undefined) await log("The script has nothing left to do but wait, so it is ended here.\n");
    await run.beforeEnding?.();
  } finally {
    over.abort();
    await family.end();
    await logged;
  }
}
