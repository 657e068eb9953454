import { createHash } from "node:crypto";
import { readLines } from "@deskhand/protocol/link";
import { LRUCache } from "lru-cache";
import { type Git, upstreamRef } from "../../services/git/context/git.ts";
import type { RepositoryRow } from "../../work/projects/tables.ts";

/** Any name, in which `*` is any text, in any folder. Git ends an unusual path with a quote. */
const anyOf = (names: string) =>
  new RegExp(`[\\t/"](${names.trim().replaceAll(".", "\\.").replaceAll("*", "[^/]*").replace(/\s+/g, "|")})"?$`);

const TOOLCHAIN_FILES = `
  .nvmrc .node-version .python-version .tool-versions .java-version .sdkmanrc .go-version pnpm-lock.yaml yarn.lock uv.lock
  poetry.lock go.mod rust-toolchain rust-toolchain.toml Cargo.toml pom.xml build.gradle build.gradle.kts`;

const NAMES_TOOLCHAIN = anyOf(TOOLCHAIN_FILES);
const DEPENDENCY_FILE = anyOf(`${TOOLCHAIN_FILES}
  *.lock *.lockb *.lockfile *-lock.json *-lock.yaml *.lock.json npm-shrinkwrap.json package.json pnpm-workspace.yaml
  .npmrc .yarnrc .yarnrc.yml deno.json pyproject.toml setup.py setup.cfg Pipfile *requirements*.txt *requirements*.in
  requirements/*.txt constraints*.txt pylock*.toml environment.yml environment.yaml go.sum go.work go.work.sum
  *.gradle *.gradle.kts gradle.properties *.versions.toml *-wrapper.properties Gemfile *.gemspec .ruby-version
  composer.json mix.exs pubspec.yaml *.csproj Directory.Packages.props global.json mise.toml .mise.toml
  devcontainer.json .devcontainer.json Dockerfile compose.yml compose.yaml docker-compose*.yml docker-compose*.yaml`);
const SUBMODULE = "160000 ";

export interface Dependencies {
  /** Changes when any lockfile, manifest, version file or submodule does. */
  digest: string;
  namesToolchain: boolean;
}

/** Reads what a repository's base branch depends on, by the mirror. */
export function createDependencyReader(git: Pick<Git, "resolve" | "stream" | "mirrorPath" | "readFile">) {
  const byCommit = new LRUCache<string, Dependencies>({ max: 2000 });

  async function read(repository: RepositoryRow, head: string): Promise<Dependencies> {
    const { stdout, done } = git.stream(git.mirrorPath(repository.id), ["ls-tree", "-r", head]);
    const hash = createHash("sha256");
    let namesToolchain = false;
    for await (const line of readLines(stdout)) {
      if (!line.startsWith(SUBMODULE) && !DEPENDENCY_FILE.test(line)) continue;
      hash.update(`${line}\n`);
      namesToolchain ||= !line.includes("/") && NAMES_TOOLCHAIN.test(line);
    }
    await done;
    const manifest = () => git.readFile(repository, head, "package.json").catch(() => null);
    namesToolchain ||= /"packageManager"\s*:/.test((await manifest()) ?? "");
    return { digest: hash.digest("hex"), namesToolchain };
  }

  return async (repository: RepositoryRow): Promise<Dependencies> => {
    const head = await git.resolve(repository, upstreamRef(repository.baseBranch));
    if (!head) return { digest: "", namesToolchain: false };
    const found = byCommit.get(head) ?? (await read(repository, head));
    byCommit.set(head, found);
    return found;
  };
}
