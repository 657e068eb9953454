import type { Network } from "../../../base/egress/network.ts";
import type { Bus } from "../../../base/events/bus.ts";
import { changedProject } from "../../../base/jobs/jobs.ts";
import type { Log } from "../../../base/log.ts";
import type { OutwardHandler, ProjectCaller } from "../../../base/outward.ts";
import type { Settings } from "../../../base/settings/settings.ts";
import type { Gate } from "../network/gate.ts";
import { Visitor } from "../network/visitors.ts";
import { createWebGateway } from "./gateway.ts";
import type { Interceptor } from "./interceptor.ts";

/** The web gateway for sandboxes with no task. They reach what is allowed already, and nobody is asked for more. */
export interface ProjectWeb {
  outward: OutwardHandler<ProjectCaller>;
  /** Tells of each host that a sandbox is refused, until the returned function is called. */
  onRefusal(sandboxId: string, tell: (sentence: string) => void): () => void;
}

interface Dependencies {
  bus: Bus;
  log: Log;
  gate: Pick<Gate, "policyOf">;
  settings: Pick<Settings, "proxy">;
  network?: Network;
  interceptor?: Interceptor;
}

export function createProjectWeb(dependencies: Dependencies): ProjectWeb {
  const { bus, gate } = dependencies;
  const listeners = new Map<string, (sentence: string) => void>();

  const through: Gate<ProjectCaller>["through"] = async (caller, destination, _gone, work) => {
    const { sandboxId, projectId, hostsOf: taskId = sandboxId } = caller;
    const visitor = new Visitor(sandboxId, projectId, destination);
    async function judge(): Promise<void> {
      const policy = await gate.policyOf({ taskId, projectId });
      visitor.follow(policy.networkMode === "ask" ? { ...policy, networkMode: "allowlist" } : policy);
    }
    const unsubscribe = bus.subscribe((change) => {
      const isDecision = change.type === "changed" && change.topic === "network" && change.id === taskId;
      if (isDecision || changedProject(change) === projectId) judge().catch(() => visitor.refuse("revoked"));
    });
    try {
      await judge();
      const policy = await visitor.decided;
      visitor.refused.throwIfAborted();
      if (policy) await work(policy, visitor.refused);
    } finally {
      unsubscribe();
    }
  };

  return {
    outward: createWebGateway({
      ...dependencies,
      gate: { through },
      tally: { count() {} },
      reporter: { notice: async (sandboxId, _level, text) => listeners.get(sandboxId)?.(text) },
    }),
    onRefusal(sandboxId, tell) {
      listeners.set(sandboxId, tell);
      return () => listeners.delete(sandboxId);
    },
  };
}
