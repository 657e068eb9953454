import { createReadStream, existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { findDebian, readAptOptions, readAptSources } from "../programs/apt.ts";
import { run } from "../programs/command.ts";
import { ensureMicromamba } from "../programs/micromamba.ts";
import { asRoot } from "../programs/privileges.ts";
import type { Report } from "../programs/progress.ts";
import { missingPackages } from "../programs/system-packages.ts";
import type { Images } from "../runtime/docker/images.ts";
import { archive, withWorkFolder } from "./image-context.ts";

/** The way in that needs no registry: the heavy stages are made on this host and imported. */
export interface Bootstrap {
  images: Images;
  recipe: string;
  cache: string;
}

const KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg";
export const BOOTSTRAP_PURPOSE = "build the desktop's Debian system";

export function missingBootstrapPackages(): string[] {
  const keyring = existsSync(KEYRING) ? [] : ["debian-archive-keyring"];
  return [...missingPackages({ mmdebstrap: "mmdebstrap", strip: "binutils" }), ...keyring];
}

export async function bootstrapSystem({ images, recipe, cache }: Bootstrap, tag: string, note: Report): Promise<void> {
  const [sources, options] = await Promise.all([readAptSources("/etc"), readAptOptions()]);
  const { main = "", security = "" } = await findDebian("/etc", sources);
  await withWorkFolder(cache, "system", async (folder) => {
    // Not as arguments, which anyone can read, since the address of a mirror or of apt's proxy may hold a password.
    const settings = join(folder, "apt.conf");
    await writeFile(settings, `${options.join("\n")}\n`, { mode: 0o600 });
    await writeFile(join(folder, "mirrors"), `${main}\n${security}\n`, { mode: 0o600 });
    const command = await asRoot(BOOTSTRAP_PURPOSE, [
      // In a mount namespace of its own, a killed run leaves none of the host's folders mounted in the cache.
      "unshare",
      ...["--mount", "sh", join(recipe, "bootstrap.sh"), folder, `--aptopt=${settings}`],
    ]);
    await run(command, { onOutput: note });
    await images.import(tag, createReadStream(join(folder, "system.tar")));
  });
}

export async function bootstrapPrograms(
  { images, recipe, cache }: Bootstrap,
  tag: string,
  note: Report,
): Promise<void> {
  const micromamba = await ensureMicromamba(cache);
  await withWorkFolder(cache, "programs", async (folder) => {
    await run(["sh", join(recipe, "programs", "install.sh"), micromamba, folder], { onOutput: note });
    await images.import(tag, archive(folder));
  });
}
