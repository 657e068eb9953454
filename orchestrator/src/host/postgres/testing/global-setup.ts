import { mkdtemp, readdir, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { findProcess } from "../../programs/processes.ts";
import { stopServer } from "../server.ts";

declare module "vitest" {
  interface ProvidedContext {
    postgresHome: string;
  }
}

const PREFIX = "deskhand-vitest-";

/** Gives this run a Postgres of its own. The first test that wants a database starts it. */
export default async function setUp(project: TestProject): Promise<() => Promise<void>> {
  await removeThoseOfKilledRuns();
  const home = await mkdtemp(join(tmpdir(), `${PREFIX}${process.pid}-`));
  project.provide("postgresHome", home);
  return () => remove(home);
}

async function remove(home: string): Promise<void> {
  await stopServer(home);
  await rm(home, { recursive: true, force: true });
}

async function removeThoseOfKilledRuns(): Promise<void> {
  for (const name of await readdir(tmpdir())) {
    if (!name.startsWith(PREFIX) || findProcess(Number.parseInt(name.slice(PREFIX.length), 10))) continue;
    const home = join(tmpdir(), name);
    const owner = await stat(home).catch(() => undefined);
    // Another run may be tidying the same folder.
    if (owner?.uid === process.getuid?.()) await remove(home).catch(() => {});
  }
}
