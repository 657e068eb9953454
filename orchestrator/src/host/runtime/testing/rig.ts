import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import type Docker from "dockerode";
import { assets } from "../../../base/assets.ts";
import type { EngineOptions } from "../../setup/engine.ts";
import { prepare } from "../../setup/prepare.ts";
import { connect } from "../docker/client.ts";
import { createDockerRuntime, type DockerRuntimeOptions } from "../docker/docker-runtime.ts";
import { logText } from "../docker/frames.ts";
import { identify } from "../docker/names.ts";
import type { Runtime } from "../runtime.ts";

/** What the runtime contract needs of each runtime. */
export interface ContractRig {
  runtime: Runtime;
  /** A second runtime on the same engine or cluster. */
  sibling(changes?: { installationId?: string; image?: string }): Runtime;
  launch(id: string): Promise<void>;
  /** Runs a script as the agent's user. */
  shell(id: string, script: string): Promise<{ output: string }>;
  close(): Promise<void>;
}

export interface Rig extends ContractRig {
  options: DockerRuntimeOptions;
  /** For looking behind the runtime's back. */
  docker: Docker;
  nameOf(id: string): string;
  /** Creates and starts a sandbox, and waits until its entry point is through. */
  launch(id: string, runtime?: Runtime): Promise<void>;
  shell(id: string, script: string): Promise<{ status: number | null; output: string }>;
}

export const smallSandbox = { cpus: 1, memoryMb: 1024, pids: 512 };

/** A new installation on the real engine, with the real image around a stand-in for `desk`. */
export async function createRig(engineOptions: EngineOptions): Promise<Rig> {
  const sources = { recipe: assets.recipe, desk: join(import.meta.dirname, "stand-in") };
  const { release, ...prepared } = await prepare({ ...engineOptions, sources, report: () => {} });
  const options = { ...prepared, installationId: randomUUID() };
  const runtime = createDockerRuntime(options);
  const { patient: docker } = await connect(options.engine);
  const nameOf = (id: string): string => identify(options.installationId, id).name;
  return {
    runtime,
    options,
    docker,
    nameOf,
    sibling: (changes) => createDockerRuntime({ ...options, ...changes }),
    async launch(id, through = runtime) {
      await through.create({ id, ...smallSandbox });
      await through.start(id);
      const link = await through.openLink(id);
      link.write("ping");
      for await (const _ of link) return;
      throw new Error(`The sandbox did not answer: ${await through.logs(id, 20)}`);
    },
    async shell(id, script) {
      const exec = await docker.getContainer(nameOf(id)).exec({
        Cmd: ["bash", "-c", script],
        User: "agent",
        WorkingDir: "/home/agent",
        AttachStdout: true,
        AttachStderr: true,
      });
      const output = logText(await buffer(await exec.start({}))).trim();
      return { status: (await exec.inspect()).ExitCode, output };
    },
    async close() {
      for (const { id } of await runtime.list()) await runtime.remove(id);
      await release();
    },
  };
}
