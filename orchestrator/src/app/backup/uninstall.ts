import { existsSync } from "node:fs";
import { readFile, rm, rmdir } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, messageOf, UserError } from "../../base/errors.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { stopServer } from "../../host/postgres/server.ts";
import type { Report } from "../../host/programs/progress.ts";
import { openForRemoval } from "../../host/setup/choose-runtime.ts";
import { contentsOf, ID_FILE } from "./home.ts";

export interface Uninstalled {
  home: string;
  sandboxes: number;
  /** What is still in the data folder, because it is not Deskhand's. */
  kept: string[];
}

/** The sandboxes go first and the installation's id last: without it, nothing could tell which were its own. */
export async function uninstall(settings: Settings, report: Report): Promise<Uninstalled> {
  const { home } = settings;
  const idFile = join(home, ID_FILE);
  const id = existsSync(idFile) ? (await readFile(idFile, "utf8")).trim() : "";
  const sandboxes = id ? await removeSandboxes(settings, id, report).catch(keptData) : 0;
  await stopServer(home);
  const { ours, others } = await contentsOf(home);
  for (const name of [...ours.filter((each) => each !== ID_FILE), ID_FILE]) {
    await rm(join(home, name), { recursive: true, force: true });
  }
  await rmdir(home).catch((error) => {
    // A mount point or a link stays, empty.
    if (!["ENOTEMPTY", "EBUSY", "ENOTDIR"].includes(codeOf(error) ?? "")) throw error;
  });
  return { home, sandboxes, kept: others };
}

async function removeSandboxes(settings: Settings, installationId: string, report: Report): Promise<number> {
  const { runtimeFor, release } = await openForRemoval(settings, report);
  try {
    const runtime = runtimeFor(installationId);
    const found = await runtime.list();
    for (const { id } of found) await runtime.remove(id);
    return found.length;
  } finally {
    await release();
  }
}

function keptData(error: unknown): never {
  throw new UserError(
    "uninstall_failed",
    `The data folder is kept until its sandboxes can be removed. ${messageOf(error)}`,
  );
}
