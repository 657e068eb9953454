import type Docker from "dockerode";
import { messageOf } from "../../../base/errors.ts";
import { createLocks } from "../../../base/locks.ts";
import type { Runtime, System } from "../runtime.ts";
import { keepWatching } from "../watch.ts";
import { type Clients, connect, type EngineAddress, unless } from "./client.ts";
import { chosenStrict } from "./confinement.ts";
import { limitsFor, type Make } from "./container-options.ts";
import { EngineInfo } from "./engine-info.ts";
import { followEvents } from "./events.ts";
import { createSandbox, removeContainer, removeSandbox, startContainer } from "./lifecycle.ts";
import { openLink } from "./link.ts";
import { listSandboxes } from "./listing.ts";
import { readLogs } from "./logs.ts";
import { type Identity, identify } from "./names.ts";
import { observe } from "./observe.ts";
import { askImage } from "./probe.ts";

export interface DockerRuntimeOptions extends Make {
  engine: EngineAddress;
  installationId: string;
  system?: System;
}

export function createDockerRuntime(options: DockerRuntimeOptions): Runtime {
  const { engine, installationId, image, profile, host, system = { image, architecture: null } } = options;
  let connected: Clients | undefined;
  let engineInfo: EngineInfo | undefined;
  const withLock = createLocks();

  const clients = async (): Promise<Clients> => (connected ??= await connect(engine));
  const api = async (): Promise<Docker> => (await clients()).docker;
  const nameOf = (id: string): string => identify(installationId, id).name;
  const inspect = async (): Promise<EngineInfo> => EngineInfo.parse(await (await api()).info());
  const capacity: Runtime["capacity"] = async () => {
    const { cpus, memoryMb } = await inspect();
    return { cpus, memoryMb };
  };

  /** Changes to one sandbox take turns, so that a removal cannot run through the middle of a creation. */
  async function change(id: string, work: (docker: Docker, identity: Identity) => Promise<unknown>): Promise<void> {
    await withLock(id, async () => work(await api(), identify(installationId, id)));
  }

  return {
    profile,
    system,
    list: async () => listSandboxes(await api(), installationId),
    capacity,
    ask: (command) => askImage(engine, image, command),
    async observe(id) {
      try {
        return await observe(await api(), nameOf(id), { image, profile, host });
      } catch (error) {
        // The engine may come back as another version, or with other CPUs.
        connected = engineInfo = undefined;
        return { kind: "unknown", reason: `The Docker engine is not answering (${messageOf(error)})` };
      }
    },
    create: (spec) =>
      change(spec.id, async (docker, identity) => {
        engineInfo ??= await inspect();
        const limits = limitsFor(spec, engineInfo);
        await createSandbox(docker, identity, { image, profile: spec.strict ? chosenStrict : profile, host, limits });
      }),
    start: (id) => change(id, startContainer),
    stop: (id) => change(id, (docker, { name }) => unless([304, 404], docker.getContainer(name).stop())),
    removeContainer: (id) => change(id, removeContainer),
    remove: (id) => change(id, removeSandbox),
    openLink: async (id) => openLink(await clients(), nameOf(id)),
    logs: async (id, lines) => readLogs((await api()).getContainer(nameOf(id)), lines),
    watch: (onChange) =>
      keepWatching(async (signal) => followEvents(await clients(), installationId, onChange, signal)),
  };
}
