import { type Actor, ProjectSettings, type WebDecision } from "@deskhand/protocol";
import { and, eq, inArray, isNotNull } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { readAuthority } from "../../base/egress/address.ts";
import { conflict, UserError } from "../../base/errors.ts";
import { createLocks } from "../../base/locks.ts";
import { readAllowedHost, writeAllowedHost } from "../../services/web/network/allowlist.ts";
import type { Gate } from "../../services/web/network/gate.ts";
import { judge, type Policy } from "../../services/web/network/policy.ts";
import { destinationOfRow, pendingOf } from "../../services/web/network/queries.ts";
import { webHosts } from "../../services/web/network/tables.ts";
import type { LockedTask } from "../../work/aggregate/lock.ts";
import { record } from "../../work/audit/record.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { addNotice } from "../../work/threads/entries.ts";
import { hostFault } from "../projects/editing/checks.ts";
import type { Projects } from "../projects/editing/projects.ts";

/** What a person says about hosts. Each call returns once the task's connections have felt it. */
export interface Decisions {
  /** Returns the hosts as they were recorded. */
  decide(taskId: string, hosts: string[], decision: WebDecision, by: Actor): Promise<string[]>;
  /** `beforeProject` may throw, to refuse a revocation that turns out to be the project's. */
  revoke(
    taskId: string,
    host: string,
    by: Actor,
    beforeProject?: () => void,
  ): Promise<{ host: string; was: WebDecision }>;
}

interface Dependencies {
  db: Db;
  gate: Gate;
  projects: Pick<Projects, "update">;
}

const MAX_DECISIONS = 500;

export function createDecisions({ db, gate, projects }: Dependencies): Decisions {
  // The project's list is read and then written.
  const withProject = createLocks();

  async function withPolicy<T>(taskId: string, work: (policy: Policy, projectId: string) => Promise<T>): Promise<T> {
    const { projectId } = await findTask(db, taskId);
    return withProject(projectId, async () => work(await gate.policyOf({ taskId, projectId }), projectId));
  }

  async function listForProject(projectId: string, allowedHosts: string[], by: Actor): Promise<void> {
    if (!ProjectSettings.shape.allowedHosts.safeParse(allowedHosts).success) {
      throw conflict("too_many_hosts", "The project's list of allowed hosts is full. Remove some in its settings.");
    }
    await projects.update(projectId, { settings: { allowedHosts } }, by);
  }

  /** A name with no port also stands for the same name waiting on another port. */
  async function meant(taskId: string, given: string[]): Promise<string[]> {
    const pending = await pendingOf(db, taskId);
    const hosts = given.map(spell).flatMap((host) => {
      const waiting = pending.filter((row) => destinationOfRow(row).host === host).map((row) => row.host);
      return waiting.length === 0 || waiting.includes(host) ? host : waiting;
    });
    return [...new Set(hosts)];
  }

  return {
    decide: (taskId, given, decision, by) =>
      withPolicy(taskId, async (policy, projectId) => {
        // A denial covers every port as it is written, and must not shrink to those that happen to wait.
        const hosts = decision === "deny" ? [...new Set(given.map(spell))] : await meant(taskId, given);
        if (decision !== "deny") for (const host of hosts) refuseImpossible(policy, host);
        if (decision === "project") {
          const listed = policy.allowedHosts.map(spellIfValid);
          await listForProject(
            projectId,
            [...policy.allowedHosts, ...hosts.filter((host) => !listed.includes(host))],
            by,
          );
        }
        await gate.review(
          taskId,
          async (task) => {
            if (decision === "deny") await store(task, approvedPortsOf(policy, hosts), null);
            await store(task, hosts, decision === "project" ? null : decision);
            const text = `${decision === "deny" ? "Denied" : "Allowed"} ${hosts.join(", ")} for the ${decision === "project" ? "project" : "task"}.`;
            await record(task.unit, decision === "deny" ? "web.deny" : "web.allow", text, { task: taskId });
          },
          by,
        );
        return hosts;
      }),

    revoke: (taskId, given, by, beforeProject) =>
      withPolicy(taskId, async ({ decisions, allowedHosts }, projectId) => {
        const host = spell(given);
        const own = decisions.find((each) => each.host === host)?.decision;
        const others = allowedHosts.filter((entry) => spellIfValid(entry) !== host);
        // Lifting a task's denial must not cost the other tasks their approval.
        const was = own !== "deny" && others.length < allowedHosts.length ? "project" : own;
        if (!was) {
          const message = `Neither the task nor its project has a decision on ${host}. To keep the task from it, deny it.`;
          throw new UserError("no_decision", message, { status: 404 });
        }
        if (was === "project") {
          beforeProject?.();
          await listForProject(projectId, others, by);
        }
        await gate.review(
          taskId,
          async (task) => {
            await store(task, [host], null);
            await addNotice(task, "info", describeRevocation(host, was));
            await record(task.unit, "web.revoke", describeRevocation(host, was), { task: taskId });
          },
          by,
        );
        return { host, was };
      }),
  };
}

function describeRevocation(host: string, was: WebDecision): string {
  return was === "deny" ? `The denial of ${host} was lifted.` : `The ${was}'s approval of ${host} was revoked.`;
}

async function store({ tx, id: taskId }: LockedTask, hosts: string[], decision: "task" | "deny" | null): Promise<void> {
  const ofTask = eq(webHosts.taskId, taskId);
  if (decision === null) {
    await tx
      .update(webHosts)
      .set({ decision })
      .where(and(ofTask, inArray(webHosts.host, hosts)));
    return;
  }
  await tx
    .insert(webHosts)
    .values(hosts.map((host) => ({ taskId, host, decision })))
    .onConflictDoUpdate({ target: [webHosts.taskId, webHosts.host], set: { decision } });
  if ((await tx.$count(webHosts, and(ofTask, isNotNull(webHosts.decision)))) > MAX_DECISIONS) {
    throw conflict("too_many_hosts", `A task keeps at most ${MAX_DECISIONS} decisions. Revoke some first.`);
  }
}

/** The task's approvals of single ports of these names. Being narrower, they would outweigh a denial of the name. */
function approvedPortsOf({ decisions }: Policy, names: string[]): string[] {
  return decisions.flatMap(({ host, decision }) => {
    const entry = decision === "task" ? readAllowedHost(host) : undefined;
    return entry?.port !== undefined && names.includes(writeAllowedHost({ ...entry, port: undefined })) ? [host] : [];
  });
}

/** An approval that could never take effect is an error, so that nobody counts on it. */
function refuseImpossible(policy: Policy, host: string): void {
  const entry = readAllowedHost(host);
  if (!entry) return;
  const usual = [80, 443, ...policy.privateHosts.flatMap((listed) => readAuthority(listed)?.port ?? [])];
  const whys = (entry.port === undefined ? usual : [entry.port]).map((port) => {
    const verdict = judge(policy, { host: entry.host, port });
    return verdict.do === "refuse" && (verdict.why === "private" || verdict.why === "not_web") && verdict.why;
  });
  const why = whys.every(Boolean) && whys[0];
  if (why === "private") {
    throw new UserError(why, `${host} is a private address. Add it to DESKHAND_PRIVATE_HOSTS on the server first.`);
  }
  if (why === "not_web") {
    throw new UserError(why, `Port ${entry.port} is another protocol's, and only HTTP and HTTPS may leave a sandbox.`);
  }
}

function spellIfValid(text: string): string | undefined {
  const entry = readAllowedHost(text);
  return entry && writeAllowedHost(entry);
}

function spell(text: string): string {
  const host = spellIfValid(text);
  if (host === undefined) throw new UserError("bad_host", hostFault(text) ?? "");
  return host;
}
