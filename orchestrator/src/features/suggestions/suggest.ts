import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Suggestion } from "@deskhand/protocol";
import {
  describeTool,
  isTool,
  readToolchains,
  speaksForProject,
  toolchainFileAt,
  toolLabels,
} from "@deskhand/protocol/toolchains";
import { checksOf } from "./checks.ts";
import { DEVCONTAINER_FILES, devcontainer } from "./devcontainer/devcontainer.ts";
import { cargo, go, gradle, maven } from "./ecosystems/compiled.ts";
import { node } from "./ecosystems/node.ts";
import { others } from "./ecosystems/others.ts";
import { python } from "./ecosystems/python.ts";
import type { Finder, Findings, Step } from "./reading/findings.ts";
import { type Folder, foldersOf, type Tree } from "./reading/tree.ts";
import { writeScript } from "./script.ts";

const MAX_FOLDERS = 2000;
const MAX_PROJECTS = 20;
const MAX_LISTED = 200;

/** Beside those that can name a toolchain. */
const READ = /(^|\/)(setup\.(py|cfg)|tox\.ini)$|^Makefile$/;

/** Only where toolchains are looked for too, so that each suggested command has its program. */
const isLookedAt = (folder: string) =>
  speaksForProject(folder.split("/")) && !/(^|\/)(fuzz|bench(es|marks?)?)(\/|$)|[\p{Cc}\uFFFD]/u.test(folder);

/** Whether `suggest` needs a file's text, and not only its name. */
export function isRead(path: string): boolean {
  if (toolchainFileAt(path) || DEVCONTAINER_FILES.some((pattern) => pattern.test(path))) return true;
  return READ.test(path) && isLookedAt(path.replace(/\/?[^/]*$/, ""));
}

/** The primary repository comes first. */
export function suggest(trees: Tree[]): Omit<Suggestion, "conflicts"> {
  const unused = new Map<string, Suggestion["unused"][number]>();
  const repositories = trees.map((tree) =>
    foldersOf(tree, trees.length > 1 ? tree.repository : "", (each) => unused.set(`${each.from} ${each.what}`, each)),
  );
  for (const { repository } of trees.filter(({ whole }) => !whole)) {
    const why = "It has too many files to list, and those whose names sort last were not seen.";
    unused.set(repository, { what: "Part of the repository", why, from: repository });
  }
  const wanted = toolchainsOf(trees);
  const yarn = wanted.find(({ tool }) => tool === "yarn")?.range ?? undefined;
  const toolchains = wanted.flatMap(({ tool, version, from }) => {
    if (isTool(tool)) return { name: toolLabels[tool], version: version || null, from };
    const why = "Deskhand does not install this tool. Install it in the setup script.";
    unused.set(`${from} ${tool}`, { what: describeTool({ tool, version }), why, from });
    return [];
  });
  const roots = repositories.flatMap((folders) => folders.slice(0, 1));
  const folders = repositories.flatMap((all) => all.filter(({ path }) => isLookedAt(path)).slice(0, MAX_FOLDERS));

  const containers = roots.flatMap((root) => devcontainer(root) ?? []);
  const found = [
    // Python is first, so that the agent's first command is likely to find its virtual environment active.
    // The last one to be activated stays so, which should be the one nearest to the primary's root.
    ...findAll(python, folders).reverse(),
    ...findAll((folder) => node(folder, yarn), folders),
    ...[go, cargo, maven, gradle, others].flatMap((finder) => findAll(finder, folders)),
  ];
  const all = [...containers, ...found];
  const steps = withoutRepeatedServers(
    found.flatMap(({ steps }) => steps),
    containers.flatMap(({ steps }) => steps),
  );
  return {
    setup: writeScript("setup", steps, roots[0]),
    startup: writeScript("startup", steps, roots[0]),
    variables: firstOfEach(
      all.flatMap(({ variables }) => variables ?? []),
      ({ name }) => name,
    ),
    checks: checksOf(steps, roots),
    ports: firstOfEach(
      all.flatMap(({ ports }) => ports ?? []),
      ({ port }) => port,
    ),
    toolchains,
    unused: [...unused.values()].slice(0, MAX_LISTED),
  };
}

function toolchainsOf(trees: Tree[]) {
  const texts = trees.map(({ files }) =>
    Object.fromEntries([...files].flatMap(([path, { text }]) => (text === undefined ? [] : [[path, text]]))),
  );
  const own = trees.length > 1 ? texts.map((each) => readToolchains([each])) : [];
  return readToolchains(texts).map((wanted) => {
    const owner = own.findIndex((all) => all.some((each) => isDeepStrictEqual(each, wanted)));
    return { ...wanted, from: posix.join(trees[owner]?.repository ?? "", wanted.file) };
  });
}

function findAll(finder: Finder, folders: Folder[]): Findings[] {
  const found = folders.flatMap((folder) => finder(folder) ?? []).filter(({ steps }) => steps.length > 0);
  for (const { folder, file } of found.slice(MAX_PROJECTS).flatMap(({ steps }) => steps.slice(0, 1))) {
    folder.unused(file, "The project", `Only the first ${MAX_PROJECTS} of one kind are set up.`);
  }
  return found.slice(0, MAX_PROJECTS);
}

/** Where a development container starts a package's script, the package does not start it too. */
function withoutRepeatedServers(own: Step[], containers: Step[]): Step[] {
  const starting = containers.filter(({ servers }) =>
    servers?.some((line) => /\b(npm|pnpm|yarn) (run )?(dev|start|serve)\b/.test(line)),
  );
  const isStarted = ({ folder }: Step) => starting.some((each) => each.folder.repository === folder.repository);
  return [...own.map((step) => (isStarted(step) ? { ...step, servers: [] } : step)), ...containers];
}

function firstOfEach<T>(items: T[], keyOf: (item: T) => unknown): T[] {
  const first = new Map<unknown, T>();
  for (const item of items) if (!first.has(keyOf(item))) first.set(keyOf(item), item);
  return [...first.values()].slice(0, MAX_LISTED);
}
