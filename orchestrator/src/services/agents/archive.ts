import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { lstat, mkdir, readdir, rename, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { type AgentDescriptor, packagesOf } from "@deskhand/protocol";
import type { Architecture } from "@deskhand/protocol/link";
import { run } from "../../host/programs/command.ts";
import { withLock } from "../../host/programs/lock.ts";
import { archive, withWorkFolder } from "../../host/setup/image-context.ts";

export interface Wanted {
  agent: Pick<AgentDescriptor, "name" | "packages">;
  architecture: Architecture;
}

interface Options {
  signal: AbortSignal;
  onProgress(bytes: number): void;
}

const DEADLINE_MS = 30 * 60_000;
const PROGRESS_EVERY_MS = 1000;

function nameOf({ agent, architecture }: Wanted): string {
  const hash = createHash("sha256").update(packagesOf(agent).join(" ")).digest("hex").slice(0, 12);
  return `${agent.name}-${architecture}-${hash}`;
}

export const archivePath = (cache: string, wanted: Wanted): string => join(cache, "agents", `${nameOf(wanted)}.tar`);

export const sizeOf = (path: string): Promise<number | undefined> =>
  stat(path).then(
    ({ size }) => size,
    () => undefined,
  );

/** Installs an agent's packages for a sandbox's platform, and keeps them as one tar file, which appears only whole. */
export function makeArchive(cache: string, wanted: Wanted, options: Options): Promise<void> {
  const path = archivePath(cache, wanted);
  // Installations share the cache.
  return withLock(path, async () => {
    if ((await sizeOf(path)) !== undefined) return;
    await withWorkFolder(cache, `agent-${nameOf(wanted)}`, async (folder) => {
      await install(folder, wanted, options);
      const draft = join(folder, "draft.tar");
      const file = createWriteStream(draft, { flush: true, highWaterMark: 1 << 20 });
      await pipeline(archive(join(folder, "node_modules")), file, { signal: options.signal });
      await mkdir(dirname(path), { recursive: true });
      await rename(draft, path);
    });
  });
}

/** Through npm, so that this machine's registry settings apply. No package's code runs here. */
async function install(folder: string, { agent, architecture }: Wanted, { signal, onProgress }: Options) {
  await writeFile(join(folder, "package.json"), JSON.stringify({ private: true, dependencies: agent.packages }));
  const platform = ["--os=linux", `--cpu=${architecture}`, "--libc=glibc", "--include=optional"];
  const quiet = ["--no-audit", "--no-fund", "--no-update-notifier", "--no-engine-strict", "--loglevel=error"];
  const layout = [`--prefix=${folder}`, "--no-global", "--install-strategy=hoisted", "--no-bin-links"];
  let timer: NodeJS.Timeout | undefined = setTimeout(measure, PROGRESS_EVERY_MS);
  async function measure(): Promise<void> {
    // npm moves files about as it goes, so a count can fail. The next will do.
    const bytes = await bytesUnder(folder).catch(() => undefined);
    if (timer && bytes !== undefined) onProgress(bytes);
    timer?.refresh();
  }
  try {
    const command = ["npm", "install", "--ignore-scripts", ...platform, ...layout, ...quiet] as const;
    await run(command, { cwd: folder, timeoutMs: DEADLINE_MS, signal });
  } finally {
    clearTimeout(timer);
    timer = undefined;
  }
}

async function bytesUnder(folder: string): Promise<number> {
  let bytes = 0;
  for (const name of await readdir(folder, { recursive: true })) bytes += (await lstat(join(folder, name))).size;
  return bytes;
}
