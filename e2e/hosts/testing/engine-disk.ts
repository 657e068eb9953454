import { existsSync } from "node:fs";
import { mkdtemp, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { readSettings } from "../../../orchestrator/src/base/settings/settings.ts";
import { run } from "../../../orchestrator/src/host/programs/command.ts";
import { connect } from "../../../orchestrator/src/host/runtime/docker/client.ts";
import {
  privateEngineIn,
  startPrivateEngine,
  stopPrivateEngine,
} from "../../../orchestrator/src/host/setup/engine-private.ts";
import { prepare } from "../../../orchestrator/src/host/setup/prepare.ts";
import { TRIALS } from "./debian-root.ts";

/** Makes a disk that holds a folder's files. It takes only the room that they do. */
export async function makeDisk(folder: string, disk: string): Promise<void> {
  await run(["mke2fs", "-q", "-F", "-t", "ext4", "-E", "lazy_itable_init=0", "-d", folder, disk, "12G"]);
}

/**
 * A disk with an engine's data folder, in which is the desktop's base image. An engine on this machine unpacks it,
 * which takes an emulated one many times as long. It is kept in the cache.
 */
export async function ensureEngineDisk(): Promise<string> {
  const { engine, system, release } = await prepare({ ...readSettings(process.env), report: console.error });
  const disk = join(TRIALS, `${system.image.replace(":", "-")}.ext4`);
  const folder = await mkdtemp(join(TRIALS, "engine-"));
  const unpacker = privateEngineIn(folder);
  try {
    if (existsSync(disk)) return disk;
    await startPrivateEngine(unpacker);
    const [from, to] = await Promise.all([connect(engine), connect(unpacker)]);
    await text(await to.patient.loadImage(await from.patient.getImage(system.image).get()));
    await to.docker.getImage(system.image).inspect();
    await stopPrivateEngine(unpacker);
    await makeDisk(join(unpacker.folder, "data"), join(folder, "disk"));
    await rename(join(folder, "disk"), disk);
    return disk;
  } finally {
    await stopPrivateEngine(unpacker);
    for (const path of [folder, unpacker.runFolder]) await rm(path, { recursive: true, force: true });
    await release();
  }
}
