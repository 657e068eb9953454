import type { OutwardService } from "@deskhand/protocol/link";
import { newId } from "../../base/ids.ts";
import type { Log } from "../../base/log.ts";
import type { ProjectCaller } from "../../base/outward.ts";
import { eventually } from "../../base/patience.ts";
import type { Runtime, SandboxSpec } from "../../host/runtime/runtime.ts";
import { type Link, openLink } from "../../work/sandboxes/link.ts";
import { type OutwardServers, serveOutward } from "../links/outward-streams.ts";

/** A sandbox that belongs to no task: a builder, a spare, or one for checks. */
export interface ProjectSandbox {
  readonly id: string;
  /** Rejects if it does not start. A link that closes is not opened again. */
  readonly link: Promise<Link>;
  /** Leaves it, and its link if that is up, to the task whose row is about to name it. */
  handOver(): void;
  /** Never throws: what is left is a stray for the sweep. */
  remove(): Promise<void>;
}

/** A secret may be a key to a forge or a model, so `web` alone does not bring the project's. */
export type Allowance = OutwardService | "secrets";

/** They hold no work and are known only in memory, so those of a killed server are strays for the sweep. */
export interface ProjectSandboxes {
  /** It can use what is `allowed` and no more, and of each service only what is offered to a `ProjectCaller`. */
  open(projectId: string, spec: Omit<SandboxSpec, "id">, allowed: Allowance[], hostsOf?: string): ProjectSandbox;
  has(id: string): boolean;
  /** Whether this one was handed over with a link that is still up, and has yet to be taken. */
  hasLink(id: string): boolean;
  takeLink(id: string): Link | undefined;
  close(): Promise<void>;
}

interface Dependencies {
  runtime: Runtime;
  log: Log;
  outward(): OutwardServers<ProjectCaller>;
}

/** A cluster may have to make a node and pull the image first. */
const START_TIMEOUT_MS = 10 * 60_000;
const GREETING_TIMEOUT_MS = 90_000;
/** Long enough for the taker's row to name the sandbox. */
const HANDOVER_MS = 20_000;
/** A connection that is only dropped is never fetched, and would wait for minutes. */
const REFUSAL = "HTTP/1.1 403 Forbidden\r\nconnection: close\r\n\r\nA sandbox that has no task may not use this.\n";

export function createProjectSandboxes({ runtime, log, outward }: Dependencies): ProjectSandboxes {
  const ours = new Map<string, ProjectSandbox>();
  /** Each with its link, until that is taken or closes. */
  const handedOver = new Map<string, Link | undefined>();

  function takeLink(id: string): Link | undefined {
    const link = handedOver.get(id);
    if (link) handedOver.set(id, undefined);
    return link;
  }

  async function launch(spec: SandboxSpec, left: AbortSignal): Promise<void> {
    await runtime.create(spec);
    left.throwIfAborted();
    await runtime.start(spec.id);
    const isUp = async () => {
      left.throwIfAborted();
      const seen = await runtime.observe(spec.id);
      if (seen.kind === "exited" || seen.kind === "absent") throw new Error("The sandbox ended as it started");
      return seen.kind === "running" && !seen.waiting;
    };
    if (!(await eventually(isUp, START_TIMEOUT_MS))) throw new Error("The sandbox did not start in time");
  }

  async function connect(caller: ProjectCaller, allowed: Allowance[], left: AbortSignal): Promise<Link> {
    const link = openLink(await runtime.openLink(caller.sandboxId));
    left.addEventListener("abort", link.close);
    try {
      left.throwIfAborted();
      await link.call("hello", {}, GREETING_TIMEOUT_MS);
    } catch (error) {
      link.close();
      throw error;
    }
    const servers = outward();
    // A task's own listening ends this one, on the same link.
    const ended = () => ours.has(caller.sandboxId) && link.close();
    serveOutward(link, caller, (service, who, connection) =>
      allowed.includes(service) ? servers(service, who, connection) : connection.resume().end(REFUSAL),
    ).then(ended, ended);
    return link;
  }

  function open(
    projectId: string,
    spec: Omit<SandboxSpec, "id">,
    allowed: Allowance[],
    hostsOf?: string,
  ): ProjectSandbox {
    const id = newId();
    const left = new AbortController();
    const launched = launch({ ...spec, id }, left.signal);
    const caller = { sandboxId: id, projectId, hostsOf, usesSecrets: allowed.includes("secrets") };
    const link = launched.then(() => connect(caller, allowed, left.signal));
    let up: Link | undefined;
    async function follow(): Promise<void> {
      up = await link;
      await up.closed;
      up = undefined;
      takeLink(id);
    }
    // Nobody need be waiting for it.
    follow().catch(() => {});
    const sandbox: ProjectSandbox = {
      id,
      link,
      handOver() {
        if (!up) left.abort();
        ours.delete(id);
        handedOver.set(id, up);
        setTimeout(() => {
          handedOver.get(id)?.close();
          handedOver.delete(id);
        }, HANDOVER_MS).unref();
      },
      async remove() {
        if (!ours.has(id)) return;
        left.abort();
        await launched.catch(() => {});
        await runtime.remove(id).catch((err) => log.warn({ sandboxId: id, err }, "A sandbox could not be removed"));
        ours.delete(id);
      },
    };
    ours.set(id, sandbox);
    return sandbox;
  }

  return {
    open,
    takeLink,
    hasLink: (id) => handedOver.get(id) !== undefined,
    has: (id) => ours.has(id) || handedOver.has(id),
    async close() {
      for (const link of handedOver.values()) link?.close();
      await Promise.all([...ours.values()].map((sandbox) => sandbox.remove()));
    },
  };
}
