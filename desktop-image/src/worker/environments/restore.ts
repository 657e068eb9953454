import { existsSync } from "node:fs";
import { mkdir, readdir, readFile } from "node:fs/promises";
import type { IncomingMessage } from "node:http";
import { join } from "node:path";
import { type Groundwork, outwardUrl } from "@deskhand/protocol/link";
import { ignore, reasonOf } from "../../shared/failures.ts";
import { ask, download } from "../link/ask.ts";
import type { Emit, LinkWatch } from "../link/keeper.ts";
import { acrossOutages } from "../link/outages.ts";
import { ENVIRONMENT_FOLDER, markUnpacked } from "../workspace/inherited.ts";
import type { Unpack } from "../workspace/lay-out.ts";
import { removeTrees, runAsOwner } from "../workspace/owner.ts";
import { GROUND_RECORD, readGround } from "../workspace/volume.ts";
import { ARCHITECTURE, ARRIVING, LEFT_OUT, unpack } from "./archive.ts";
import { installPackages } from "./packages.ts";

export interface Furnishing {
  home: string;
  link: LinkWatch;
  emit: Emit;
  serviceUrl?: string;
}

const SILENCE_MS = 60_000;
const PROGRESS_EVERY_MS = 1000;
const STEP = "Unpacking the environment";

/** Prepares a workspace, from the project's environment if the volume is new, and installs that one's Debian packages. */
export async function furnish(
  { environment }: Pick<Groundwork, "environment">,
  options: Furnishing,
  prepare: (unpack?: Unpack) => Promise<void>,
): Promise<void> {
  const install = () => installPackages(options.home, options.emit);
  // The packages are installed while the checkouts are moved.
  const unpack = environment ? () => restore(environment.id, options).then(() => void install()) : undefined;
  await acrossOutages(options.link, () => prepare(unpack));
  await install();
}

/** An environment is only a cache, so a sandbox starts without one that cannot be had whole. */
async function restore(id: string, { home, link, emit, serviceUrl = outwardUrl("environment") }: Furnishing) {
  const url = `${serviceUrl}/${encodeURIComponent(id)}`;
  const arriving = join(home, ARRIVING);

  async function fetchWhole(): Promise<void> {
    if (existsSync(arriving)) await removeTrees(arriving);
    await mkdir(arriving, { recursive: true });
    await unpack(reporting(await download(url, { timeout: SILENCE_MS }), emit), arriving);
  }

  emit({ type: "progress", step: STEP });
  try {
    await acrossOutages(link, fetchWhole);
    if (!(await readGround(arriving))) throw new Error("It is not an environment's archive.");
    const builtOn = await readFile(join(arriving, ARCHITECTURE), "utf8");
    if (builtOn !== process.arch) throw new Error(`It was built for ${builtOn}, and this machine is ${process.arch}.`);
    await moveIn(arriving, home);
    await markUnpacked(home);
    await removeTrees(arriving);
  } catch (error) {
    await removeTrees(...[ARRIVING, GROUND_RECORD, ENVIRONMENT_FOLDER, "repos"].map((path) => join(home, path)));
    const text = `The project's environment could not be unpacked, so this sandbox starts without it. ${reasonOf(error)}`;
    emit({ type: "notice", level: "warning", text });
    ask(`${url}/damaged`, { method: "POST", timeout: SILENCE_MS }).then((response) => response.resume(), ignore);
  }
}

async function* reporting(archive: IncomingMessage, emit: Emit): AsyncGenerator<Buffer> {
  const total = Number(archive.headers["content-length"]);
  let [bytes, reportedAt] = [0, performance.now()];
  try {
    for await (const chunk of archive) {
      yield chunk;
      bytes += chunk.length;
      if (performance.now() - reportedAt < PROGRESS_EVERY_MS) continue;
      reportedAt = performance.now();
      const done = total ? `${Math.floor((100 * bytes) / total)}%` : `${Math.round(bytes / 2 ** 20)} MB`;
      emit({ type: "progress", step: `${STEP} (${done})` });
    }
  } catch (error) {
    throw archive.errored ? new Error("Its download was cut short.") : error;
  }
}

/** Replaces what home has of the same names. The desktop is running, so a folder that holds its state is only added to. */
async function moveIn(arriving: string, home: string): Promise<void> {
  const replaced: string[] = [];
  const moves: string[][] = [];
  async function plan(folder: string): Promise<void> {
    await mkdir(join(home, folder), { recursive: true });
    const whole: string[] = [];
    for (const entry of await readdir(join(arriving, folder), { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (entry.isDirectory() && LEFT_OUT.some((own) => own.startsWith(`${path}/`))) await plan(path);
      else whole.push(path);
    }
    replaced.push(...whole.map((path) => join(home, path)));
    if (whole.length > 0) moves.push([join(home, folder), ...whole.map((path) => join(arriving, path))]);
  }
  await plan("");
  await removeTrees(...replaced);
  for (const move of moves) await runAsOwner("mv", "--target-directory", ...move);
}
