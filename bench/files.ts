import { createHash, randomBytes } from "node:crypto";
import { appendFileSync, createReadStream, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileApi, scopes, sessionFileApi } from "@deskhand/protocol";
import type { TestTask } from "../e2e/testing/task.ts";
import { type Benchmark, compare } from "./results.ts";

const MB = 1024 * 1024;
const ROUNDS = 3;

async function hashOf(path: string): Promise<string> {
  const digest = createHash("sha256");
  for await (const chunk of createReadStream(path)) digest.update(chunk);
  return digest.digest("hex");
}

async function seconds(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

/** Uploads, transfers, syncs back and downloads. Returns how far the server's memory peaked above its start, in MB. */
async function roundTrip({ server, id, created }: TestTask, name: string, sizeMb: number): Promise<number> {
  const [local, back] = [join(server.folder, name), join(server.folder, "back")];
  for (let written = 0; written < sizeMb; written++) appendFileSync(local, randomBytes(MB));
  const memory = (field: string) =>
    Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${server.pid}/status`, "utf8"))?.[1]) / 1024;
  // Linux then counts the peak afresh.
  writeFileSync(`/proc/${server.pid}/clear_refs`, "5");
  const before = memory("VmRSS");
  await server.json("files", "put", created.projectId, local, name);
  await server.json("files", "send", id, name);
  await server.json("files", "sync", id, `~/inputs/${name}`);
  await server.json("files", "get", created.projectId, `tasks/${id}/inputs/${name}`, back);
  const growth = memory("VmHWM") - before;
  if ((await hashOf(local)) !== (await hashOf(back))) throw new Error(`${name} came back changed`);
  rmSync(back);
  return growth;
}

export const files: Benchmark = {
  names: ["files-transfer", "files-memory"],
  async run({ startServer, say }, wanted) {
    say("files: round trips of a tenth of 1 GB, and of 1 GB");
    // A server keeps the memory that one trip has raised, which would hide the growth of the next.
    const first = await (await startServer()).startTask("$ true");
    await first.settled();
    const tenth = await roundTrip(first, "tenth.bin", 102);
    await first.server.removeSandboxes();

    const server = await startServer();
    const task = await server.startTask("$ true");
    const { sandbox, projectId } = await task.settled();
    const whole = await roundTrip(task, "whole.bin", 1024);
    const memory = compare("files-memory", "MB", [whole], [tenth], "under 100 MB, and no more than for a tenth");
    if (!wanted.has("files-transfer")) return [memory];

    say(`files: ${ROUNDS} transfers against docker cp`);
    const stored = await server.api.call(fileApi.find, {
      scope: scopes.project(projectId),
      query: { path: "whole.bin" },
    });
    const ways = [
      () => server.api.call(sessionFileApi.transfer, { task: task.id, body: { file: stored.id } }),
      () => server.docker("cp", join(server.folder, "whole.bin"), `${sandbox.runtimeId}:/home/agent/inputs/`),
    ].map((copy) => ({ copy, times: [] as number[] }));
    for (let round = 0; round < ROUNDS; round++) {
      for (const { copy, times } of ways) {
        await task.sh("rm -f ~/inputs/whole.bin");
        times.push(await seconds(copy));
      }
    }
    const [ours = [], theirs = []] = ways.map(({ times }) => times);
    return [compare("files-transfer", "s", ours, theirs, "at most 1.5"), memory];
  },
};
