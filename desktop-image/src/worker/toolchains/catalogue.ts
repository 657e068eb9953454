import { readlinkSync } from "node:fs";
import { appendFile, mkdir, rm, symlink } from "node:fs/promises";
import { join } from "node:path";
import { chooseVersion, type Tool } from "@deskhand/protocol/toolchains";
import { NPM_SETTINGS } from "../../shared/places.ts";
import { condaForge, npmRegistry, type Source } from "./sources.ts";

export interface Recipe {
  /** Only these go ahead of the image's, so that a package's own openssl and the like hide nothing. */
  programs: string[];
  source(range: string | null): Source;
  /** The version that the image has. */
  inImage?(): string;
  finish?(folder: string, home: string): Promise<unknown>;
}

const from = (source: Source) => () => source;
/** These run on the project's JDK, or link with the image's compiler. */
const ALONE = "--no-deps";
const RUST_TARGET = `${process.arch === "arm64" ? "aarch64" : "x86_64"}-unknown-linux-gnu`;

/** Where two have a program, the later one's is used. */
export const catalogue: Record<Tool, Recipe> = {
  node: {
    programs: ["node", "npm", "npx"],
    source: from(condaForge("nodejs")),
    inImage: () => process.versions.node,
    async finish(folder, home) {
      await installGloballyInHome(folder, home);
      // Yarn 1 looks for npm's settings only beside Node.js.
      await mkdir(join(folder, "etc"), { recursive: true });
      await rm(join(folder, "etc/npmrc"), { force: true });
      await symlink(NPM_SETTINGS, join(folder, "etc/npmrc"));
    },
  },
  npm: { programs: ["npm", "npx"], source: from(npmRegistry("npm")), finish: installGloballyInHome },
  pnpm: { programs: ["pnpm", "pnpx"], source: from(npmRegistry("pnpm")) },
  yarn: {
    programs: ["yarn"],
    source: (range) => npmRegistry(isYarnClassic(range) ? "yarn" : "@yarnpkg/cli-dist"),
  },
  python: {
    programs: ["python", "python3", "pip", "pip3"],
    source: from(condaForge("python", () => ["pip"])),
    inImage: () => readlinkSync("/usr/bin/python3").replace("python", ""),
  },
  uv: { programs: ["uv", "uvx"], source: from(condaForge("uv")) },
  poetry: { programs: ["poetry"], source: from(condaForge("poetry")) },
  go: {
    programs: ["go", "gofmt"],
    source: from(condaForge("go", () => [ALONE])),
    // This build would call conda-forge's compiler.
    finish: (folder) => appendFile(join(folder, "go/go.env"), "\nCC=gcc\nCXX=g++\nCGO_ENABLED=1\n"),
  },
  rust: {
    programs: ["cargo", "rustc", "rustdoc", "rustfmt", "cargo-fmt", "cargo-clippy", "clippy-driver"],
    source: from(condaForge("rust", (version) => [`rust-std-${RUST_TARGET}==${version}`, ALONE])),
    // The manuals are half of its size, and nearly all of its files.
    finish: (folder) => rm(join(folder, "share/doc"), { recursive: true, force: true }),
  },
  java: {
    programs: ["java", "javac", "jar", "javadoc", "javap", "jshell", "keytool"],
    source: from(condaForge("openjdk")),
  },
  maven: { programs: ["mvn"], source: from(condaForge("maven", () => [ALONE])) },
  gradle: { programs: ["gradle"], source: from(condaForge("gradle", () => [ALONE])) },
};

/** As the image's npm does. */
function installGloballyInHome(folder: string, home: string): Promise<void> {
  return appendFile(join(folder, "lib/node_modules/npm/npmrc"), `\nprefix=${home}/.local\n`);
}

function isYarnClassic(range: string | null): boolean {
  return range === "*" || chooseVersion(["1.99.0", "99.0.0"], range) === "1.99.0";
}
