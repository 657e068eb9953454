import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { reasonOf } from "../../shared/failures.ts";
import { tailOf } from "../../shared/plain-text.ts";
import type { Emit } from "../link/keeper.ts";
import { ENVIRONMENT_FOLDER } from "../workspace/inherited.ts";

/** `names`, and the part of a Debian mirror that installing them takes. */
const FOLDER = `${ENVIRONMENT_FOLDER}/debian`;

const run = (command: string, ...args: string[]) =>
  promisify(execFile)(command, args, { maxBuffer: 64 * 1024 * 1024 }).catch((error) => {
    throw new Error(tailOf(error.stderr || reasonOf(error), 1000).trim());
  });

/** The returned function saves the Debian packages that have been installed since this call. */
export async function watchPackages(home: string): Promise<() => Promise<void>> {
  const list = async () => (await run("/usr/bin/dpkg-query", "--show")).stdout.split("\n");
  const before = new Set(await list());
  return async () => {
    const added = (await list()).flatMap((line) => (before.has(line) ? [] : line.split(/[:\t]/, 1)));
    if (added.length > 0) await run("/opt/desk/libexec/save-packages", join(home, FOLDER), ...added);
  };
}

let installing: Promise<void> | undefined;

/** Once in the life of a container. They are outside the home folder, so a new container lacks them. */
export async function installPackages(home: string, emit: Emit): Promise<void> {
  const folder = join(home, FOLDER);
  async function install(): Promise<void> {
    emit({ type: "progress", step: "Installing the environment's Debian packages" });
    const names = (await readFile(join(folder, "names"), "utf8")).split("\n").filter(Boolean);
    const script = '/usr/bin/tar -C "$0" -c dists pool | /usr/bin/sudo -n /opt/desk/libexec/apt-helper unpack "$@"';
    await run("/bin/sh", "-c", script, folder, ...names);
  }
  if (!existsSync(folder)) return;
  installing ??= install().catch((error) => {
    const text = `The Debian packages of the project's environment were not all installed. ${reasonOf(error)}`;
    emit({ type: "notice", level: "warning", text });
  });
  await installing;
}
