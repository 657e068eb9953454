import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rm, symlink } from "node:fs/promises";
import { join } from "node:path";
import { eventually } from "../../../base/patience.ts";
import { run } from "../../programs/command.ts";
import { withLock } from "../../programs/lock.ts";
import { asRoot } from "../../programs/privileges.ts";
import { findProcess } from "../../programs/processes.ts";
import { enginePid, privateEngineIn, stopPrivateEngine } from "../engine-private.ts";

/** Layers never change, so hard links copy gigabytes of images in seconds. Containers and volumes stay behind. */
const COPY_IMAGES = `set -e
# The engine mounts its folder on itself, and links do not cross mounts. This covers that, for this script alone.
mount --bind "$3" "$3"
from=$1/overlay2 to=$2/overlay2
mkdir -p "$to/l"
cp -a "$1/image" "$2/"
rm -rf "$2/image/overlay2/layerdb/mounts"
for layer in "$2"/image/overlay2/layerdb/sha256/*/cache-id; do
  id=$(cat "$layer")
  cp -al "$from/$id" "$to/"
  ln -s "../$id/diff" "$to/l/$(cat "$to/$id/link")"
done`;

export interface ThrowawayEngine {
  /** Pass these as DESKHAND_CACHE and DOCKER_HOST, and Deskhand starts the engine, and starts it again. */
  cache: string;
  dockerHost: string;
  pid(): number | undefined;
  /** Resolves once the engine's process is gone. */
  kill(signal?: "KILL" | "TERM"): Promise<void>;
  /** Call once nothing is left that would start it again. */
  remove(): Promise<void>;
}

/** A cache of its own, with the shared one's images and programs, for a test that kills the engine. */
export async function createThrowawayEngine(sharedCache: string): Promise<ThrowawayEngine> {
  const cache = await mkdtemp(join(sharedCache, "throwaway-"));
  const engine = privateEngineIn(cache);
  const [from, to] = [join(privateEngineIn(sharedCache).folder, "data"), join(engine.folder, "data")];
  await mkdir(engine.folder);
  await mkdir(join(sharedCache, "programs"), { recursive: true });
  await symlink(join(sharedCache, "programs"), join(cache, "programs"));
  if (existsSync(from)) {
    const copy = await asRoot("copy the engine's images", [
      "unshare",
      "--mount",
      "sh",
      "-c",
      COPY_IMAGES,
      "sh",
      from,
      to,
      sharedCache,
    ]);
    await withLock(join(sharedCache, "desktop-image"), () => run(copy));
  }
  return {
    cache,
    dockerHost: engine.host,
    pid: () => enginePid(engine),
    async kill(signal = "KILL") {
      const pid = enginePid(engine);
      if (!pid) throw new Error("The throwaway engine is not running");
      await run(await asRoot("kill a test's engine", ["sh", "-c", `kill -${signal} ${pid}`]));
      await eventually(() => !findProcess(pid), 60_000);
    },
    async remove() {
      await stopPrivateEngine(engine);
      const script = 'umount --lazy "$1/exec/netns/"* "$2" 2> /dev/null; rm -rf --one-file-system "$1" "$2"';
      await run(await asRoot("remove a test's engine", ["sh", "-c", script, "sh", engine.runFolder, to]));
      await rm(cache, { recursive: true });
    },
  };
}
