import { posix } from "node:path";
import type { ProjectCheck } from "@deskhand/protocol";
import { scriptsOf } from "./configuration.ts";
import { type Finding, linesOf, some } from "./edit.ts";
import { withoutSecrets } from "./secrets.ts";

/** A project's checks, as they bear on one of its repositories. */
export interface Checked {
  checks: ProjectCheck[];
  repository: { name: string; primary: boolean };
}

/** A file's text on one side of a diff. Null if it is not there. */
export type Read = (path: string) => string | null;

const MANIFESTS = ["package.json", "GNUmakefile", "makefile", "Makefile"];
const MAX_FOLDERS = 10;
const MAX_FOLLOWED = 100;

const wordsOf = (text: string) => text.match(/[^\s;&|()<>"'`=]+/g)?.map((word) => word.replace(/^@/, "")) ?? [];

/** The folders of this repository that a command may run in, from its root. Commands start in the primary one's. */
function foldersOf(command: string, { name, primary }: Checked["repository"]): string[] {
  const root = `/repos/${name}`;
  const start = primary ? root : "/repos/~";
  const words = wordsOf(command);
  const entered = words.filter((_, at) => /^(cd|-C|--prefix|--dir|--cwd)$/.test(words[at - 1] ?? ""));
  return [".", ...entered.slice(0, MAX_FOLDERS)]
    .map((folder) => posix.relative(root, posix.resolve(start, folder.replace(/^(~|\$HOME)\//, "/"))))
    .filter((folder) => !folder.startsWith(".."));
}

/** The files that `changedByChecks` may read. */
export const manifestsOf = ({ checks, repository }: Checked): string[] => [
  ...new Set(
    checks
      .flatMap(({ command }) => foldersOf(command, repository))
      .flatMap((folder) => MANIFESTS.map((name) => posix.join(folder, name))),
  ),
];

interface Reached {
  path: string;
  what: string;
  text: string;
}

/** Each target's prerequisites and recipe. */
function rulesOf(makefile: string | null): Map<string, string> {
  const rules = new Map<string, string>();
  let targets: string[] = [];
  for (const line of linesOf(makefile).filter((each) => !/^\s*(#|$)/.test(each))) {
    if (!/^\s/.test(line)) targets = wordsOf(/^([^:=]+):(?!=)/.exec(line)?.[1] ?? "");
    for (const target of targets) rules.set(target, `${rules.get(target) ?? ""}${line}\n`);
  }
  return rules;
}

/** The package scripts and make targets that a command runs, and those that they run in turn. */
function reachedBy(command: string, folder: string, read: Read): Reached[] {
  const [manifest = "", ...makefiles] = MANIFESTS.map((name) => posix.join(folder, name));
  const makefile = makefiles.find((path) => read(path) !== null) ?? "";
  const scripts = scriptsOf(read(manifest));
  const rules = rulesOf(read(makefile));
  const reached = new Map<string, Reached>();

  function follow(text: string, isRule: boolean): void {
    const words = wordsOf(text);
    if (/\b(npm|pnpm|yarn|bun|run-[sp])\b/.test(text)) {
      for (const name of words.flatMap((word) => [`pre${word}`, word, `post${word}`])) {
        if (Object.hasOwn(scripts, name)) add(manifest, `the script ${name}`, scripts[name] ?? "");
      }
    }
    if (!isRule && !/\bmake\b/.test(text)) return;
    for (const word of words) if (rules.has(word)) add(makefile, `the target ${word}`, rules.get(word) ?? "");
  }
  function add(path: string, what: string, text: string): void {
    if (reached.has(what) || reached.size >= MAX_FOLLOWED) return;
    reached.set(what, { path, what, text });
    follow(text, path === makefile);
  }
  follow(command, false);
  return [...reached.values()];
}

/** Changes to a file that a check names, or to a script or target that it runs. `paths` are the changed files. */
export function changedByChecks(
  { checks, repository }: Checked,
  paths: string[],
  before: Read,
  after: Read,
): Finding[] {
  const found = new Map<string, string>();
  const changed = new Set(paths);
  for (const { name, command } of changed.size > 0 ? checks : []) {
    for (const folder of foldersOf(command, repository)) {
      const [old, now] = [reachedBy(command, folder, before), reachedBy(command, folder, after)];
      const same = (one: Reached, others: Reached[]) =>
        others.some(({ what, text }) => what === one.what && text === one.text);
      const differing = [...old.filter((one) => !same(one, now)), ...now.filter((one) => !same(one, old))];
      for (const { path } of differing) {
        const names = new Set(differing.filter((one) => one.path === path).map(({ what }) => what.slice(0, 80)));
        found.set(path, `What the check “${name}” runs was changed: ${some([...names])}.`);
      }
      for (const word of [command, ...old.map(({ text }) => text)].flatMap(wordsOf)) {
        const path = posix.join(folder, word);
        if (changed.has(path) && !found.has(path)) found.set(path, `The check “${name}” runs or reads this file.`);
      }
    }
  }
  return [...found].map(([path, text]) => ({ kind: "test_config", path, text: withoutSecrets(text) }));
}
