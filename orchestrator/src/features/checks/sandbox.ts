import { cut, type ProjectSettings, plural, type TaskCheck } from "@deskhand/protocol";
import type { CheckRequest } from "@deskhand/protocol/link";
import { storable } from "../../base/db/text.ts";
import { messageOf } from "../../base/errors.ts";
import type { Settings } from "../../base/settings/settings.ts";
import {
  type GroundworkDependencies,
  gatherGroundwork,
  specOf,
  withPlaceholders,
} from "../../engine/project-sandboxes/groundwork.ts";
import type { LiveLog } from "../../engine/project-sandboxes/live-log.ts";
import type { Allowance, ProjectSandbox, ProjectSandboxes } from "../../engine/project-sandboxes/project-sandboxes.ts";
import { followScript, isAlive } from "../../engine/project-sandboxes/scripts.ts";
import type { Environments } from "../../services/environments/environments.ts";
import type { Authority } from "../../services/secrets/authority.ts";
import type { Secrets } from "../../services/secrets/secrets.ts";
import type { ProjectWeb } from "../../services/web/gateway/project-web.ts";
import type { Link } from "../../work/sandboxes/link.ts";
import type { TaskRepository } from "../../work/tasks/repositories.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import type { Commits, Culprit } from "./tables.ts";

export interface SandboxNeeds extends GroundworkDependencies {
  projectSandboxes: Pick<ProjectSandboxes, "open">;
  projectWeb: Pick<ProjectWeb, "onRefusal">;
  environments: Pick<Environments, "forTask">;
  secrets: Pick<Secrets, "placeholders">;
  authority: Pick<Authority, "certificate">;
  settings: Pick<Settings, "buildMinutes">;
}

/** What is to be checked. */
export interface Subject {
  task: Pick<TaskRow, "id" | "projectId">;
  settings: ProjectSettings;
  repositories: TaskRepository[];
  commits: Commits;
  /** The setup script, or else the startup script. */
  preparation: CheckRequest | null;
}

export interface Outcome extends Pick<TaskCheck, "exitCode" | "reason"> {
  state: "passed" | "failed" | "error";
  culprit: Culprit;
}

/** A new sandbox at a subject's commits, which is started and prepared for its first check. */
export interface CheckSandbox {
  /** Rejects only when the work is aborted. */
  run(command: string, log: LiveLog): Promise<Outcome>;
  close(): Promise<void>;
}

const PASSED: Outcome = { state: "passed", exitCode: 0, reason: null, culprit: null };
const LOST =
  "Its sandbox ended first. If that ran out of memory, raise the project's memory limit. Then run the checks again.";

export function openSandbox(needs: SandboxNeeds, subject: Subject, signal: AbortSignal): CheckSandbox {
  const { task, settings, repositories, commits, preparation } = subject;
  const { buildMinutes } = needs.settings;
  let sandbox: ProjectSandbox | undefined;
  let link: Link | undefined;
  /** What keeps every further check from running. */
  let obstacle: Outcome | undefined;
  let removing: Promise<void> | undefined;
  // This closes the link, which ends whichever step is under way.
  const remove = () => (removing ??= sandbox?.remove());
  signal.addEventListener("abort", remove);

  async function start(log: LiveLog): Promise<Link> {
    log.say("Starting a clean sandbox.");
    const environment = await needs.environments.forTask(task.projectId, repositories);
    const plain = await gatherGroundwork(needs, settings, repositories, environment);
    const placeholders = settings.checkSecrets ? await needs.secrets.placeholders(task.projectId) : [];
    const groundwork = await withPlaceholders(needs.authority, plain, placeholders);
    const pinned = groundwork.repositories.map((each) => ({ ...each, commit: commits[each.name] }));
    signal.throwIfAborted();
    const allowed: Allowance[] = [
      "git",
      "web",
      "environment",
      ...(settings.checkSecrets ? (["secrets"] as const) : []),
    ];
    sandbox = needs.projectSandboxes.open(task.projectId, specOf(settings), allowed, task.id);
    link = await sandbox.link;
    await link.call("ground", { ...groundwork, repositories: pinned }, Math.ceil(buildMinutes * 60_000));
    return link;
  }

  async function step(over: Link, request: CheckRequest, log: LiveLog): Promise<Outcome> {
    const isCheck = request.kind === "check";
    const [what, minutes] = isCheck ? ["It", settings.checkMinutes] : [`The ${request.kind} script`, buildMinutes];
    const failed = (how: string, exitCode: number | null = null): Outcome =>
      isCheck
        ? { state: "failed", exitCode, reason: `${what} ${how}.`, culprit: "command" }
        : { state: "failed", exitCode: null, reason: `${what} ${how}, so the check did not run.`, culprit: "script" };
    const stream = over.stream("check");
    const late = new Error("The deadline passed");
    const deadline = setTimeout(() => stream.destroy(late), minutes * 60_000);
    const stopListening = needs.projectWeb.onRefusal(sandbox?.id ?? "", log.say);
    try {
      const { failure, status } = await followScript(stream, request, log);
      if (failure === null) return PASSED;
      if (status === undefined) throw new Error(failure);
      return failed(`exited with status ${status}`, status);
    } catch (error) {
      if (error !== late || !(await isAlive(over))) throw error;
      return failed(`was ended at its deadline of ${plural(minutes, "minute")}`);
    } finally {
      clearTimeout(deadline);
      stopListening();
    }
  }

  async function attempt(command: string, log: LiveLog): Promise<Outcome> {
    const isNew = !link;
    const over = link ?? (await start(log));
    if (isNew && preparation) {
      log.say(`Running the ${preparation.kind} script.`);
      const prepared = await step(over, preparation, log);
      if (prepared !== PASSED) obstacle = prepared;
    }
    if (obstacle) return obstacle;
    log.say(`$ ${command.trim()}`);
    return step(over, { kind: "check", script: command }, log);
  }

  async function broken(error: unknown): Promise<Outcome> {
    signal.throwIfAborted();
    const isLost = link !== undefined && !(await isAlive(link));
    const reason = isLost ? LOST : storable(`Its sandbox failed: ${cut(messageOf(error), 1000).replace(/\.$/, "")}.`);
    obstacle = { state: "error", exitCode: null, reason, culprit: null };
    return obstacle;
  }

  return {
    async run(command, log) {
      const outcome = obstacle ?? (await attempt(command, log).catch(broken));
      log.say(outcome.reason ?? "It passed.");
      return outcome;
    },
    async close() {
      signal.removeEventListener("abort", remove);
      await remove();
    },
  };
}
