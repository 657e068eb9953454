import { type AgentDescriptor, type AgentStatus, packagesOf } from "@deskhand/protocol";
import type { Architecture } from "@deskhand/protocol/link";
import { messageOf, UserError } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import { archivePath, makeArchive, sizeOf, type Wanted } from "./archive.ts";

type Progress = (bytes: number) => void;

/** Keeps agents' packages in the cache. With no architecture, it is that of the last sandbox to ask, or else ours. */
export interface Installer {
  /** The archive's path. `onProgress` is called only if it has to be made. */
  ensure(agent: AgentDescriptor, architecture?: Architecture, onProgress?: Progress): Promise<string>;
  status(agent: AgentDescriptor): Promise<AgentStatus>;
  close(): Promise<void>;
}

interface Job {
  done: Promise<void>;
  bytes: number;
  listeners: Set<Progress>;
}

export function createInstaller({ cache, bus }: { cache: string; bus: Pick<Bus, "publish"> }): Installer {
  const jobs = new Map<string, Job>();
  const problems = new Map<string, string>();
  const closing = new AbortController();
  const changed = () => bus.publish({ type: "changed", topic: "agents", id: null });
  let usual: Architecture = process.arch === "arm64" ? "arm64" : "x64";

  function begin(path: string, wanted: Wanted, label: string): Job {
    const job: Job = { bytes: 0, listeners: new Set(), done: Promise.resolve() };
    function onProgress(bytes: number): void {
      if (bytes <= job.bytes) return;
      job.bytes = bytes;
      for (const listener of job.listeners) listener(bytes);
      changed();
    }
    job.done = makeArchive(cache, wanted, { signal: closing.signal, onProgress })
      .catch((error) => {
        const problem = `${label} could not be installed on the server. Check its npm settings. ${messageOf(error)}`;
        problems.set(path, problem);
        throw new UserError("agent_not_installed", problem, { status: 502 });
      })
      .finally(() => {
        jobs.delete(path);
        changed();
      });
    problems.delete(path);
    jobs.set(path, job);
    changed();
    return job;
  }

  return {
    async ensure(agent, architecture = usual, onProgress) {
      usual = architecture;
      const path = archivePath(cache, { agent, architecture });
      if ((await sizeOf(path)) !== undefined) return path;
      const job = jobs.get(path) ?? begin(path, { agent, architecture }, agent.label);
      if (onProgress) job.listeners.add(onProgress);
      onProgress?.(job.bytes);
      await job.done;
      return path;
    },

    async status(agent) {
      const { name, label, formats } = agent;
      const known = { name, label, formats: [...formats], packages: packagesOf(agent), bytes: 0, problem: null };
      if (known.packages.length === 0) return { ...known, state: "built_in" };
      const path = archivePath(cache, { agent, architecture: usual });
      const job = jobs.get(path);
      if (job) return { ...known, state: "installing", bytes: job.bytes };
      const bytes = await sizeOf(path);
      if (bytes !== undefined) return { ...known, state: "installed", bytes };
      const problem = problems.get(path) ?? null;
      return { ...known, state: problem ? "failed" : "absent", problem };
    },

    async close() {
      closing.abort();
      await Promise.allSettled([...jobs.values()].map(({ done }) => done));
    },
  };
}
