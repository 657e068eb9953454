import { once } from "node:events";
import { connect } from "node:net";
import type { Runtime } from "../../orchestrator/src/host/runtime/runtime.ts";

/** Sandboxes that are only entries in a map. Each link is a real connection, to the desks that listen on a socket. */
export function simulatedRuntime(desks: string): Runtime {
  const sandboxes = new Map<string, "created" | "running">();
  const forget = async (id: string) => void sandboxes.delete(id);
  return {
    profile: { name: "strict", reason: null },
    system: { image: "simulated", architecture: null },
    async observe(id) {
      const kind = sandboxes.get(id);
      return kind ? { kind, runtimeId: id, outdated: false } : { kind: "absent", hasVolume: false };
    },
    create: async ({ id }) => void sandboxes.set(id, sandboxes.get(id) ?? "created"),
    start: async (id) => void sandboxes.set(id, "running"),
    stop: forget,
    removeContainer: forget,
    remove: forget,
    list: async () => [...sandboxes].map(([id, state]) => ({ id, running: state === "running" })),
    async openLink() {
      const socket = connect(desks);
      await once(socket, "connect");
      return socket;
    },
    logs: async () => "",
    capacity: async () => ({ cpus: 1, memoryMb: 1024 }),
    watch: () => () => {},
  };
}
