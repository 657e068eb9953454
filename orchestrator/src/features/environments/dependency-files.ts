import { createHash } from "node:crypto";
import { readLines, readUpTo } from "@deskhand/protocol/link";
import {
  MAX_TOOLCHAIN_FILE_BYTES,
  readToolchains,
  toolchainFileAt,
  toolchainFiles,
} from "@deskhand/protocol/toolchains";
import { LRUCache } from "lru-cache";
import { type Git, upstreamRef } from "../../services/git/context/git.ts";
import type { RepositoryRow } from "../../work/projects/tables.ts";

/** Beside the files that can name a toolchain. Each counts in any folder, and `*` is any text. */
const NAMES = `
  *.lock *.lockb *.lockfile *-lock.json *.lock.json npm-shrinkwrap.json .npmrc .yarnrc .yarnrc.yml deno.json
  setup.py setup.cfg Pipfile *requirements*.txt *requirements*.in requirements/*.txt constraints*.txt pylock*.toml
  environment.yml environment.yaml go.sum go.work.sum *.gradle *.gradle.kts gradle.properties *.versions.toml
  Gemfile *.gemspec .ruby-version composer.json mix.exs pubspec.yaml *.csproj Directory.Packages.props global.json
  mise.toml .mise.toml Dockerfile compose.yml compose.yaml docker-compose*.yml docker-compose*.yaml`;

const patterns = [...NAMES.trim().split(/\s+/), ...toolchainFiles.keys()].map((name) =>
  name.replaceAll(".", "\\.").replaceAll("*", "[^/]*"),
);
/** Git puts an unusual path in quotes. */
const DEPENDENCY_FILE = new RegExp(`(^"?|/)(${patterns.join("|")})"?$`);
const MAX_NAME_LENGTH = 300;
const MAX_FILES_READ = 50;

export interface Dependencies {
  /** Changes when any lockfile, manifest, version file or submodule does. */
  digest: string;
  /** The tools that its files name. */
  toolchains: string[];
}

/** Reads what a repository's base branch depends on, by the mirror. */
export function createDependencyReader(git: Pick<Git, "resolve" | "stream" | "mirrorPath">) {
  const byCommit = new LRUCache<string, Dependencies>({ max: 2000 });
  const byDigest = new LRUCache<string, Dependencies>({ max: 2000 });

  async function toolchainsIn(mirror: string, files: { path: string; id: string }[]): Promise<string[]> {
    const named = new Set<string>();
    for (const { path, id } of files) {
      const { bytes } = await readUpTo(git.stream(mirror, ["cat-file", "blob", id]).stdout, MAX_TOOLCHAIN_FILE_BYTES);
      for (const { tool } of readToolchains([{ [path]: bytes.toString() }])) named.add(tool);
    }
    return [...named];
  }

  async function read(mirror: string, head: string): Promise<Dependencies> {
    const { stdout, done } = git.stream(mirror, ["ls-tree", "-r", head], { config: [["core.quotePath", "false"]] });
    const hash = createHash("sha256");
    const naming: { path: string; id: string }[] = [];
    for await (const line of readLines(stdout)) {
      const [, type, id = "", path = ""] = /^\d+ (\w+) (\w+)\t(.*)$/s.exec(line) ?? [];
      if (type !== "commit" && !DEPENDENCY_FILE.test(path.slice(-MAX_NAME_LENGTH))) continue;
      hash.update(`${line}\n`);
      if (type === "blob" && naming.length < MAX_FILES_READ && toolchainFileAt(path)) naming.push({ path, id });
    }
    await done;
    const digest = hash.digest("hex");
    return byDigest.get(digest) ?? { digest, toolchains: await toolchainsIn(mirror, naming) };
  }

  return async (repository: RepositoryRow): Promise<Dependencies> => {
    const head = await git.resolve(repository, upstreamRef(repository.baseBranch));
    if (!head) return { digest: "", toolchains: [] };
    const found = byCommit.get(head) ?? (await read(git.mirrorPath(repository.id), head));
    byCommit.set(head, found);
    byDigest.set(found.digest, found);
    return found;
  };
}
