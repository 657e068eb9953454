import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent } from "./files.ts";
import { findProcess } from "./processes.ts";

/** Records that this process uses something shared, until it calls the result or dies. */
export function takeLease(folder: string, subject = ""): () => void {
  mkdirSync(folder, { recursive: true });
  const file = join(folder, `${process.pid}_${startOf(process.pid)}_${randomUUID()}`);
  writeFileSync(file, subject);
  return () => rmSync(file, { force: true });
}

/** The subjects of the leases whose processes are alive. The others are removed. */
export function liveLeases(folder: string): string[] {
  mkdirSync(folder, { recursive: true });
  return readdirSync(folder).flatMap((name) => {
    const [pid, started] = name.split("_");
    if (startOf(Number(pid)) === started) return readIfPresent(join(folder, name)) ?? [];
    rmSync(join(folder, name), { force: true });
    return [];
  });
}

function startOf(pid: number): string | undefined {
  return findProcess(pid)?.started.replace(/\W/g, "");
}
