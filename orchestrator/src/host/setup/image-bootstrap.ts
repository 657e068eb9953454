import { createReadStream, existsSync } from "node:fs";
import { join } from "node:path";
import { findDebian, readAptOptions, readAptSources } from "../programs/apt.ts";
import { lastLines, run, toolEnvironment } from "../programs/command.ts";
import { ensureMicromamba } from "../programs/micromamba.ts";
import { asRoot } from "../programs/privileges.ts";
import type { Report } from "../programs/progress.ts";
import { missingPackages } from "../programs/system-packages.ts";
import type { Images } from "../runtime/docker/images.ts";
import { archive, withWorkFolder } from "./image-context.ts";
import { readList } from "./image-plan.ts";

/** The way in that needs no registry: the heavy stages are made on this host and imported. */
export interface Bootstrap {
  images: Images;
  recipe: string;
  cache: string;
}

const SUITE = "trixie";
const KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg";
const FORGET_HOST = 'cd "$1" && rm -f etc/apt/apt.conf.d/99mmdebstrap && : > etc/resolv.conf && : > etc/hostname';
const FORGET_MIRRORS = 'cd "$1" && rm -f etc/apt/sources.list etc/apt/sources.list.d/*';

export function missingBootstrapPackages(): string[] {
  const keyring = existsSync(KEYRING) ? [] : ["debian-archive-keyring"];
  return [...missingPackages({ mmdebstrap: "mmdebstrap", strip: "binutils" }), ...keyring];
}

export async function bootstrapSystem({ images, recipe, cache }: Bootstrap, tag: string, note: Report): Promise<void> {
  const [sources, options] = await Promise.all([machineSources(), readAptOptions()]);
  // With no source named, mmdebstrap takes Debian's default, and the image may keep that.
  const hooks = sources.length > 0 ? [FORGET_HOST, FORGET_MIRRORS] : [FORGET_HOST];
  await withWorkFolder(cache, "system", async (folder) => {
    const result = join(folder, "system.tar");
    const proxies = Object.entries(toolEnvironment()).filter(([name]) => /^(https?|no)_proxy$/.test(name));
    const command = await asRoot("build the desktop's Debian system", [
      // In a mount namespace of its own, a killed run leaves none of the host's folders mounted in the cache.
      "unshare",
      ...["--mount", "env", `TMPDIR=${folder}`, ...proxies.map(([name, value]) => `${name}=${value}`)],
      ...["mmdebstrap", "--variant=minbase", "--format=tar", `--dpkgopt=${join(recipe, "system", "dpkg.cfg")}`],
      `--include=${readList(join(recipe, "system", "packages.txt")).join(",")}`,
      ...options.map((option) => `--aptopt=${option}`),
      ...hooks.map((hook) => `--customize-hook=${hook}`),
      ...[SUITE, result, ...sources],
    ]);
    await run(command, { onProgress: (text) => note(lastLines(text, 1).replace(/^I: |\.+$/g, "")) });
    note("importing");
    await images.import(tag, createReadStream(result));
  });
}

export async function bootstrapPrograms({ images, recipe, cache }: Bootstrap, tag: string): Promise<void> {
  const micromamba = await ensureMicromamba(cache);
  await withWorkFolder(cache, "programs", async (folder) => {
    await run(["sh", join(recipe, "programs", "install.sh"), micromamba, folder]);
    await images.import(tag, archive(folder));
  });
}

async function machineSources(): Promise<string[]> {
  const { main, security } = await findDebian("/etc", await readAptSources("/etc"));
  if (!main) return [];
  return [`deb ${main} ${SUITE} main`, ...(security ? [`deb ${security} ${SUITE}-security main`] : [])];
}
