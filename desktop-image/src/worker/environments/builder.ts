import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import type { ServerHttp2Stream } from "node:http2";
import { join } from "node:path";
import { promisify } from "node:util";
import { SetupRequest } from "@deskhand/protocol/link";
import { reasonOf } from "../../shared/failures.ts";
import { accept } from "../../shared/streams.ts";
import { workAtHome } from "../checkpoints/capture/home.ts";
import { walk } from "../checkpoints/capture/walk.ts";
import { ENVIRONMENT_FOLDER, INHERITED_LIST } from "../workspace/inherited.ts";
import { readGround } from "../workspace/volume.ts";
import { ARCHITECTURE, DOCKER_DATA, pack } from "./archive.ts";
import { watchPackages } from "./packages.ts";
import { serveReporting } from "./reporting.ts";
import { runScript, type ScriptRun } from "./script.ts";

/** A sandbox that has had `ground`. */
export interface Site {
  directory: string;
  /** Installs the toolchains, and gives what a script runs with. */
  equip(log: (text: string) => void): Promise<NodeJS.ProcessEnv>;
  /** Takes out the project's files, and resets the tracked ones. */
  tidy(): Promise<void>;
}

/** The two streams by which the server makes an environment. */
export interface Builder {
  setup(stream: ServerHttp2Stream): Promise<void>;
  environment(stream: ServerHttp2Stream): Promise<void>;
}

export function createBuilder(home: string, site: () => Promise<Site> | undefined): Builder {
  let isSetUp = false;

  async function setUp(request: unknown, { log, signal }: Pick<ScriptRun, "log" | "signal">): Promise<void> {
    isSetUp = false;
    const { script, standsIn } = SetupRequest.parse(request);
    const laid = await site();
    if (!laid) throw new Error("This sandbox is not a builder.");
    const { directory, equip, tidy } = laid;
    const savePackages = await watchPackages(home);
    const environment = await equip(log);
    const beforeEnding = () => stopDocker(home);
    if (script !== null) await runScript({ script, standsIn, directory, environment, log, signal, beforeEnding });
    await savePackages().catch((error) => {
      throw new Error(`The Debian packages that the script installed could not be saved. ${reasonOf(error)}`);
    });
    await tidy();
    await describeHome(home);
    isSetUp = true;
  }

  return {
    setup: (stream) => serveReporting(stream, setUp),

    async environment(stream) {
      if (!isSetUp) throw new Error("This sandbox has not been set up.");
      if (!accept(stream)) return;
      await pack(home, stream.resume());
      stream.end();
    },
  };
}

async function stopDocker(home: string): Promise<void> {
  if (existsSync(join(home, DOCKER_DATA))) await promisify(execFile)("/opt/desk/libexec/stop-docker");
}

/** Writes what a sandbox that unpacks this home must know of it. */
export async function describeHome(home: string): Promise<void> {
  const checkouts = (await readGround(home))?.sources ?? {};
  const files = await walk(
    home,
    workAtHome(home, "", (path) => path in checkouts),
  );
  await mkdir(join(home, ENVIRONMENT_FOLDER), { recursive: true });
  await writeFile(join(home, INHERITED_LIST), files.map(({ path }) => `${path}\0`).join(""), "latin1");
  await writeFile(join(home, ARCHITECTURE), process.arch);
}
