import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { type Benchmark, compare } from "./results.ts";

const TURNS = 100;
const FILE_BYTES = 2000;
const MB = 1024 * 1024;

/** All the checkpoints of a hundred turns on the server's disk, against one copy of what the sandbox then holds. */
export const turnBytes: Benchmark = {
  names: ["turn-bytes"],
  async run({ startServer, say }) {
    say(`turn-bytes: ${TURNS} turns`);
    const server = await startServer();
    const write = (turn: number) => `@write ${turn}.txt "${randomBytes(FILE_BYTES / 2).toString("hex")}"`;
    const task = await server.startTask(write(1));
    for (let turn = 2; turn <= TURNS; turn++) await task.say(write(turn), "queue");
    await expect.poll(async () => (await task.show()).settled, { timeout: 30 * 60_000 }).toBe(true);

    const folder = join(server.home, "checkpoints", task.id);
    const manifests = () => readdirSync(folder).filter((name) => name.endsWith(".json"));
    await expect.poll(manifests, { timeout: 60_000 }).toHaveLength(2);
    const held = await task.sh("du -scB1 *.txt ~/.local/state/deskhand/agent | tail -1");
    const turns: { checkpoint: boolean }[] = await server.json("task", "turns", task.id);
    expect(turns.filter(({ checkpoint }) => checkpoint)).toHaveLength(TURNS);
    // A stopping server finishes its pruning.
    await server.stop();
    const stored = execFileSync("du", ["-sB1", "--exclude=snapshots", folder], { encoding: "utf8" });
    const megabytes = (du: string) => [Number.parseInt(du, 10) / MB];
    return [compare("turn-bytes", "MB", megabytes(stored), megabytes(held), "at most 1.5")];
  },
};
