import { execFile } from "node:child_process";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import pLimit from "p-limit";
import * as z from "zod";
import { plain } from "../../shared/plain-text.ts";

export interface Workshop {
  /** The folder of all toolchains. */
  root: string;
  environment: NodeJS.ProcessEnv;
}

/** Where a tool's releases come from. */
export interface Source {
  label: string;
  versions(workshop: Workshop): Promise<string[]>;
  /** Leaves the programs in the folder's `bin`. */
  install(version: string, folder: string, workshop: Workshop): Promise<unknown>;
}

const DEADLINE_MS = 20 * 60_000;
const MAX_COMPLAINT = 400;

/** One of the image's own programs, which gives way to the desktop. The project's may be the very ones that wait for it. */
async function run(command: string[], { root, environment }: Workshop): Promise<string> {
  const env = {
    ...environment,
    PATH: "/usr/local/bin:/usr/bin:/bin",
    CONDA_PKGS_DIRS: join(root, ".downloads"),
    // As long as the gateway holds a request for a person's answer.
    MAMBA_REMOTE_CONNECT_TIMEOUT_SECS: "300",
  };
  const options = { env, cwd: root, timeout: DEADLINE_MS, maxBuffer: 2 ** 26 };
  const { stdout } = await promisify(execFile)("/usr/bin/nice", ["-n", "10", ...command], options).catch((error) => {
    throw new Error(error.killed ? "It took too long." : complaintOf(error) || error.message);
  });
  return stdout;
}

/** Asked for JSON, micromamba puts its complaints there too. */
function complaintOf({ stdout = "", stderr = "" }: { stdout?: string; stderr?: string }): string {
  const logged = Array.from(stdout.matchAll(/"message": (".*")/g), ([, text = ""]) => String(JSON.parse(text)));
  const lines = plain([stderr, ...logged].join("\n")).split("\n");
  const said = lines
    .map((line) => line.trim())
    .filter((line) => line && !/Retrying in|_logs|issues\/new|^(If you|Please|Multiple errors)/.test(line));
  return [...new Set(said)].join(" ").slice(0, MAX_COMPLAINT);
}

const Search = z.object({ result: z.object({ pkgs: z.array(z.object({ version: z.string() })) }) });
const oneMicromamba = pLimit(1);

function micromamba(args: string[], workshop: Workshop): Promise<string> {
  const where = ["--root-prefix", join(workshop.root, ".downloads"), "--override-channels", "--channel", "conda-forge"];
  return oneMicromamba(() => run(["micromamba", ...args, ...where], workshop));
}

/** `more` gives further packages and flags. */
export function condaForge(name: string, more: (version: string) => string[] = () => []): Source {
  return {
    label: "conda-forge",
    async versions(workshop) {
      const { result } = Search.parse(JSON.parse(await micromamba(["search", "--json", name], workshop)));
      return result.pkgs.map(({ version }) => version);
    },
    install: (version, folder, workshop) =>
      micromamba(["create", "--yes", "--quiet", "--prefix", folder, `${name}==${version}`, ...more(version)], workshop),
  };
}

/** What was unpacked is linked into the toolchains, so only the archives and the channel's index go. */
export function clearDownloads(root: string): Promise<void> {
  return oneMicromamba(() => rm(join(root, ".downloads"), { recursive: true, force: true }));
}

/** A package that the tool's makers publish. */
export function npmRegistry(name: string): Source {
  return {
    label: "the npm registry",
    async versions(workshop) {
      const listed: unknown = JSON.parse(await run(["npm", "view", "--json", name, "versions"], workshop));
      return z.array(z.string()).parse([listed].flat(2));
    },
    install: (version, folder, workshop) =>
      run(["npm", "install", "--global", "--no-audit", "--prefix", folder, `${name}@${version}`], workshop),
  };
}
