import { mkdirSync, truncateSync, writeFileSync } from "node:fs";
import { run } from "../../orchestrator/src/host/programs/command.ts";
import { asRoot } from "../../orchestrator/src/host/programs/privileges.ts";
import { installPackages, missingPackages } from "../../orchestrator/src/host/programs/system-packages.ts";

/** Mounts a disk that keeps the case of names but ignores it, as macOS's does. Returns what unmounts it. */
export async function mountCaselessDisk(folder: string) {
  await installPackages(missingPackages({ "mkfs.exfat": "exfatprogs", "mount.exfat-fuse": "exfat-fuse" }), () => {});
  const image = `${folder}.img`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(image, "");
  truncateSync(image, 200 * 2 ** 20);
  await run(["mkfs.exfat", image]);
  const options = `loop,uid=${process.getuid?.()}`;
  await run(await asRoot("mount a disk for a test", ["mount", "-t", "exfat-fuse", "-o", options, image, folder]));
  return async () => run(await asRoot("unmount a test's disk", ["umount", "--lazy", folder]));
}
