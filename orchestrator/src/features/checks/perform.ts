import type { TaskCheck } from "@deskhand/protocol";
import { digest } from "../../services/environments/environments.ts";
import { NOT_BEGUN, type Run } from "./decide.ts";
import type { Logs } from "./logs.ts";
import { type Outcome, openSandbox, type SandboxNeeds, type Subject } from "./sandbox.ts";
import { type SubjectNeeds, subjectsOf } from "./subject.ts";
import type { Culprit } from "./tables.ts";

export type PerformNeeds = SandboxNeeds & SubjectNeeds;

export interface Performance {
  taskId: string;
  run: Run;
  logs: Logs;
  signal: AbortSignal;
  onProgress(checks: TaskCheck[]): Promise<unknown>;
}

const COMPARING = "It failed, and is being tried on the base branch.";

/** Runs a task's checks from the first, and then tries any failure on the base branch. No sandbox is left afterwards. */
export async function perform(
  needs: PerformNeeds,
  { taskId, run, logs, signal, onProgress }: Performance,
): Promise<Pick<Run, "checks" | "base">> {
  const { work, base } = await subjectsOf(needs, taskId, run.checks[0]?.commits ?? {});
  const checks = run.checks.map((check): TaskCheck => ({ ...check, ...NOT_BEGUN }));
  const culprits = new Map<string, Culprit>();

  /** Only a pass is shown early. The rest are pending until it is known who is to blame, and the agent has been told. */
  const held = (check: TaskCheck): TaskCheck =>
    check.state === "failed" || check.state === "error"
      ? { ...check, state: "running", reason: check.state === "failed" && base ? COMPARING : check.reason }
      : check;

  async function inSandbox(
    subject: Subject,
    which: TaskCheck[],
    each: (check: TaskCheck, go: () => Promise<Outcome>) => Promise<void>,
  ) {
    const sandbox = openSandbox(needs, subject, signal);
    try {
      for (const check of which) {
        const key = { taskId, name: check.name, onBase: subject === base };
        await each(check, () => logs.during(key, (log) => sandbox.run(check.command, log)));
      }
    } finally {
      await sandbox.close();
    }
  }

  await inSandbox(work, checks, async (check, go) => {
    Object.assign(check, { state: "running", startedAt: new Date().toISOString() });
    await onProgress(structuredClone(checks.map(held)));
    const { culprit, ...outcome } = await go();
    Object.assign(check, outcome, { endedAt: new Date().toISOString() });
    if (culprit) culprits.set(check.name, culprit);
  });
  if (!base || culprits.size === 0) return { checks, base: run.base };

  const key = digest([base.commits, base.settings, base.preparation]);
  const known = new Map(run.base?.key === key ? run.base.culprits : []);
  // Those before a failure run too, since it may use what they build.
  const wanted = checks.slice(0, checks.findLastIndex(({ name }) => culprits.has(name) && !known.has(name)) + 1);
  if (wanted.length > 0) await onProgress(checks.map(held));
  await inSandbox(base, wanted, async ({ name }, go) => {
    const { state, culprit } = await go();
    if (state !== "error") known.set(name, culprit);
  });

  function compared(check: TaskCheck): TaskCheck {
    if (!culprits.has(check.name)) return check;
    if (!known.has(check.name))
      return { ...check, reason: `${check.reason} It could not be tried on the base branch.` };
    return { ...check, failsOnBase: known.get(check.name) === culprits.get(check.name) };
  }
  return { checks: checks.map(compared), base: { key, culprits: [...known] } };
}
