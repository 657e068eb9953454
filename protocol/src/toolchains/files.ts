import { readDevcontainer } from "./devcontainer.ts";
import * as formats from "./formats.ts";
import { readGradleBuild, readPom, readWrapper } from "./java.ts";
import type { Mention } from "./wanted.ts";

/** Each file that can name a tool, from the folder that it speaks for. An earlier one outweighs a later one. */
export const toolchainFiles: ReadonlyMap<string, (text: string) => Mention[]> = new Map(
  Object.entries({
    ".nvmrc": formats.readVersionFile("node"),
    ".node-version": formats.readVersionFile("node"),
    ".python-version": formats.readVersionFile("python"),
    ".java-version": formats.readVersionFile("java"),
    ".go-version": formats.readVersionFile("go"),
    "rust-toolchain": formats.readRustToolchain,
    "rust-toolchain.toml": formats.readRustToolchain,
    ".tool-versions": formats.readToolVersions,
    "package.json": formats.readPackageJson,
    "pnpm-lock.yaml": formats.readPnpmLock,
    "pnpm-workspace.yaml": formats.needs("pnpm"),
    "yarn.lock": formats.readYarnLock,
    "pyproject.toml": formats.readPyproject,
    "uv.lock": formats.needs("uv"),
    "poetry.lock": formats.needs("poetry"),
    "go.work": formats.readGoMod,
    "go.mod": formats.readGoMod,
    "Cargo.toml": formats.readCargoToml,
    ".mvn/wrapper/maven-wrapper.properties": readWrapper("maven"),
    "pom.xml": readPom,
    "gradle/wrapper/gradle-wrapper.properties": readWrapper("gradle"),
    "build.gradle": readGradleBuild,
    "build.gradle.kts": readGradleBuild,
    "settings.gradle": readGradleBuild,
    "settings.gradle.kts": readGradleBuild,
    ".devcontainer/devcontainer.json": readDevcontainer,
    ".devcontainer.json": readDevcontainer,
  }),
);

/** No file is read further than this. A lockfile says what matters at its top. */
export const MAX_TOOLCHAIN_FILE_BYTES = 256 * 1024;

const MAX_DEPTH = 3;
const NOT_THE_PROJECT =
  /^(\..*|node_modules|vendor|third[_-]?party|target|build|dist|venv|(examples?|samples?|templates?)|(__)?(tests?|fixtures?)(__)?|testdata)$/;

/** Whether the files of a folder count. It is given as its names, from the repository's top. */
export function speaksForProject(folder: string[]): boolean {
  return folder.length <= MAX_DEPTH && !folder.some((name) => NOT_THE_PROJECT.test(name));
}

/** For a path from a repository's top: which kind of file it is and how deep it lies, if it can name a toolchain. */
export function toolchainFileAt(path: string): { name: string; depth: number } | undefined {
  const name = [...toolchainFiles.keys()].find((each) => path === each || path.endsWith(`/${each}`));
  const folder = path
    .slice(0, -(name?.length ?? 0))
    .split("/")
    .slice(0, -1);
  return name && speaksForProject(folder) ? { name, depth: folder.length } : undefined;
}
