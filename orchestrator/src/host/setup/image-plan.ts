import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../base/errors.ts";

export interface ImageSources {
  recipe: string;
  /** The built `desk` programs. */
  desk: string;
}

/** The stages of the image. Each tag is a hash of the stage's inputs, so a stage that exists is up to date. */
export interface BasePlan {
  architecture: string;
  /** Debian and its packages. */
  system: string;
  /** Node, Zed and micromamba. */
  programs: string;
  /** The two above, with the agent, users and settings. */
  base: string;
  /** The npm package that holds OpenCode's binary for this engine. */
  opencode: string;
}

export function planBase(recipe: string, architecture: string, hasAvx2: boolean): BasePlan {
  const platform = { amd64: hasAvx2 ? "x64" : "x64-baseline", arm64: "arm64" }[architecture];
  if (!platform) {
    throw new UserError("engine_architecture", `The engine runs on ${architecture}. Deskhand needs amd64 or arm64.`);
  }
  const opencode = `opencode-linux-${platform}@${readList(join(recipe, "base", "opencode-version.txt"))[0]}`;
  const system = tag("deskhand-system", [architecture], [join(recipe, "system")]);
  const programs = tag("deskhand-programs", [architecture], [join(recipe, "programs")]);
  const base = tag("deskhand-base", [system, programs, opencode], [join(recipe, "base")]);
  return { architecture, system, programs, base, opencode };
}

export function desktopTag(base: string, { recipe, desk }: ImageSources): string {
  return tag(
    "deskhand-desktop",
    [base, readFileSync(join(recipe, "Dockerfile"), "utf8")],
    [join(recipe, "files"), desk],
  );
}

/** The lines of a file, without blanks and comments. */
function readList(path: string): string[] {
  const lines = readFileSync(path, "utf8").split("\n");
  return lines.map((line) => line.trim()).filter((line) => line && !line.startsWith("#"));
}

function tag(repository: string, values: string[], folders: string[]): string {
  const hash = createHash("sha256").update(JSON.stringify(values));
  for (const folder of folders.filter((path) => existsSync(path))) {
    for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" }).sort()) {
      const file = statSync(join(folder, name));
      if (!file.isFile()) continue;
      hash.update(JSON.stringify([name, file.size, (file.mode & 0o100) !== 0]));
      hash.update(readFileSync(join(folder, name)));
    }
  }
  return `${repository}:${hash.digest("hex").slice(0, 12)}`;
}
