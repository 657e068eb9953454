import semver from "semver";
import { toolchainFileAt, toolchainFiles } from "./files.ts";
import { gradleToRunOn, javaToRun } from "./java.ts";
import type { Mention, Wanted } from "./wanted.ts";

export { languageOf } from "./devcontainer.ts";

/** The text of a repository's files, by their paths from its top. Any that `toolchainFileAt` does not know are ignored. */
export type RepositoryFiles = Record<string, string>;

const MAX_TOOLS = 30;

/**
 * The tools that a project's repositories name, each once. Give the primary one first. The first file to name a tool
 * decides, from the top folder down, and a later one only narrows its choice. A file that cannot be parsed names nothing.
 */
export function readToolchains(repositories: RepositoryFiles[]): Wanted[] {
  const chosen = new Map<string, Wanted>();
  for (const wanted of repositories.flatMap(readRepository)) {
    const earlier = chosen.get(wanted.tool);
    if (!earlier || narrows(wanted, earlier)) chosen.set(wanted.tool, wanted);
  }
  const [gradle, java] = [chosen.get("gradle"), chosen.get("java")];
  const build = gradle ?? chosen.get("maven");
  if (build && (!java || java.range === "*")) chosen.set("java", { ...javaToRun(build), file: build.file });
  if (gradle?.range === "*" && java) chosen.set("gradle", { ...gradle, range: gradleToRunOn(java) });
  return [...chosen.values()].slice(0, MAX_TOOLS);
}

function narrows({ range }: Mention, earlier: Mention): boolean {
  if (range === null || earlier.range === null) return false;
  return semver.subset(range, earlier.range) && !semver.subset(earlier.range, range);
}

function readRepository(files: RepositoryFiles): Wanted[] {
  const order = [...toolchainFiles.keys()];
  return Object.entries(files)
    .flatMap(([file, text]) => {
      const kind = toolchainFileAt(file);
      return kind ? { ...kind, file, text, rank: order.indexOf(kind.name) } : [];
    })
    .sort((a, b) => a.depth - b.depth || a.rank - b.rank || (a.file < b.file ? -1 : 1))
    .flatMap(({ name, file, text }) => readFile(name, text).map((mention) => ({ ...mention, file })));
}

function readFile(name: string, text: string): Mention[] {
  // Windows' `echo 20 > .nvmrc` writes UTF-16, which read as UTF-8 has two bad bytes and then a zero after each letter.
  const plain = text
    .replace(/^[\uFEFF\uFFFD]+/, "")
    .replaceAll("\0", "")
    .replace(/\r\n?/g, "\n");
  try {
    return toolchainFiles.get(name)?.(plain) ?? [];
  } catch {
    // The tool that owns the file will say what is wrong with it.
    return [];
  }
}
