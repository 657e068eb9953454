import { command, type Finder, inBoth, once, type Step } from "../reading/findings.ts";
import type { Folder } from "../reading/tree.ts";
import { at, keysOf, textOf, textsOf } from "../reading/values.ts";

const INPUTS = ["*requirements*", "*pyproject.toml", "*poetry.lock", "*setup.py", "*setup.cfg"];
const ACTIVATE = "source .venv/bin/activate";
const VENV = [
  `[ "$(.venv/bin/python -V 2>&1)" = "$(python -V)" ] || { python -m venv --clear .venv; echo '*' > .venv/.gitignore; }`,
  ACTIVATE,
];
const REQUIREMENTS = /^(requirements\/[^/]+|[^/]*requirements[^/]*|tests?\/requirements)\.txt$/;

const isProject = (folder: Folder) =>
  ["setup.py", "uv.lock", "poetry.lock"].some(folder.has) ||
  requirementsOf(folder).length > 0 ||
  ["project", "build-system", "dependency-groups"].some((key) => at(folder.toml("pyproject.toml"), key)) ||
  at(folder.toml("pyproject.toml"), "tool", "poetry") !== undefined;

const requirementsOf = (folder: Folder) => folder.names.filter((name) => REQUIREMENTS.test(name));

const firstTestOf = (folder: Folder) =>
  folder.names.find((name) => /(^|\/)(conftest\.py|pytest\.ini|test_[^/]*\.py|[^/]*_test\.py)$/.test(name));

export const python: Finder = (folder) => {
  if (!isProject(folder) || /(^|\/)(docs?|requirements)$/.test(folder.path)) return;
  if (folder.parents.some((parent) => at(parent.toml("pyproject.toml"), "tool", "uv", "workspace"))) return;
  const project = folder.toml("pyproject.toml");
  const isUv = folder.has("uv.lock") || ["workspace", "sources"].some((key) => at(project, "tool", "uv", key));
  const isPoetry = folder.has("poetry.lock") || at(project, "tool", "poetry") !== undefined;
  const steps = isUv ? withUv(folder, project) : isPoetry ? withPoetry(folder, project) : withPip(folder, project);
  const test = firstTestOf(folder);
  if (test && steps.length > 0) steps.push({ file: test, checks: { test: ".venv/bin/python -m pytest" } });
  return { steps: steps.map((step) => ({ folder, inputs: INPUTS, ...step })) };
};

type Lines = Omit<Step, "folder">;

/** Those that are named for tests, or with none, those for development. */
function forTests(names: string[]): string[] {
  const named = (pattern: RegExp) => names.filter((name) => /^\w[\w./-]*$/.test(name) && pattern.test(name));
  const tests = named(/^(requirements[-_./])?(test|tests|testing)([-_./]requirements)?(\.txt)?$/);
  return tests.length > 0
    ? tests
    : named(/^(requirements[-_./])?(dev|develop|development)([-_.]requirements)?(\.txt)?$/);
}

const extrasOf = (project: unknown) => keysOf(at(project, "project", "optional-dependencies"));
const groupsOf = (project: unknown) => keysOf(at(project, "dependency-groups"));
const flagged = (flag: string, names: string[]) => names.flatMap((name) => [flag, name]);

function withUv(folder: Folder, project: unknown): Lines[] {
  const isLocked = folder.has("uv.lock");
  const sync = command(
    ...["uv", "sync", "--inexact"],
    ...(isLocked ? ["--frozen"] : []),
    ...(at(project, "tool", "uv", "workspace") ? ["--all-packages"] : []),
    ...flagged("--extra", forTests(extrasOf(project))),
    ...flagged("--group", forTests(groupsOf(project))),
  );
  return [{ file: isLocked ? "uv.lock" : "pyproject.toml", ...inBoth([sync, ACTIVATE]) }];
}

function withPoetry(folder: Folder, project: unknown): Lines[] {
  const poetry = at(project, "tool", "poetry");
  // Poetry fails on an application that has no package of its own name.
  const name = textOf(at(project, "project", "name") ?? at(poetry, "name"))
    .toLowerCase()
    .replace(/[-.]/g, "_");
  const isPackage =
    at(poetry, "packages") || folder.names.some((file) => file.replace(/^src\//, "").split(/[/.]/)[0] === name);
  const install = command(
    ...["poetry", "install", "--no-interaction"],
    ...(isPackage ? [] : ["--no-root"]),
    ...flagged("--extras", forTests([...extrasOf(project), ...keysOf(at(poetry, "extras"))])),
    ...flagged("--with", forTests([...new Set([...groupsOf(project), ...keysOf(at(poetry, "group"))])])),
  );
  const file = folder.has("poetry.lock") ? "poetry.lock" : "pyproject.toml";
  return [{ file, ...inBoth([...VENV, once(".venv", install)]) }];
}

function withPip(folder: Folder, project: unknown): Lines[] {
  const installs: [file: string, words: string[]][] = [];
  const all = requirementsOf(folder);
  const main = all.filter((name) => /^requirements(\/(base|common|main))?\.txt$/.test(name));
  const testing = forTests(all);
  for (const name of all) {
    if ([...main, ...testing].includes(name)) installs.push([name, ["-r", name]]);
    else folder.unused(name, "The requirements", "Only the main ones and those for tests are installed.");
  }

  const extras = forTests([...new Set([...extrasOf(project), ...olderExtrasOf(folder)])]);
  if (folder.has("setup.py") || at(project, "build-system")) {
    const file = at(project, "project") || !folder.has("setup.py") ? "pyproject.toml" : "setup.py";
    installs.push([file, ["-e", extras.length > 0 ? `.[${extras.join(",")}]` : "."]]);
  } else {
    // An application that is not a package often cannot be built as one.
    const optional = extras.map((extra) => at(project, "project", "optional-dependencies", extra));
    const needed = [at(project, "project", "dependencies"), ...optional].flatMap(textsOf).filter(isRequirement);
    if (needed.length > 0) installs.push(["pyproject.toml", needed]);
  }

  const groups = forTests(groupsOf(project));
  if (groups.length > 0)
    installs.push(["pyproject.toml", ["pip>=25.1"]], ["pyproject.toml", flagged("--group", groups)]);

  if (testing.length + extras.length + groups.length === 0) {
    const fromTox = toxNeeds(folder.text("tox.ini"));
    const test = firstTestOf(folder);
    if (fromTox.length > 0) installs.push(["tox.ini", fromTox]);
    else if (test) installs.push([test, ["pytest"]]);
  }

  return installs.map(([file, words], index) => ({
    file,
    ...inBoth([...(index === 0 ? VENV : []), once(".venv", command("pip", "install", ...words))]),
  }));
}

const isRequirement = (text: string) => /^[a-z\d]/i.test(text) && !/\p{Cc}/u.test(text);

/** `setup.py` is a program, which is not run. An extra that it turns out not to have costs only a warning from pip. */
function olderExtrasOf(folder: Folder): string[] {
  const program = folder.text("setup.py");
  const keys = program.includes("extras_require") ? program.matchAll(/["'](\w{1,20})["'] ?(?::|\] ?=)/g) : [];
  const section = iniSection(folder.text("setup.cfg"), "options.extras_require");
  return [...keys, ...section.matchAll(/^(\w{1,20}) *=/gm)].map(([, name = ""]) => name);
}

function iniSection(text: string, name: string): string {
  return text.split(/^\[/m).find((section) => section.startsWith(`${name}]`)) ?? "";
}

/** What every one of tox's environments needs. A line with a colon or a brace holds only for some. */
function toxNeeds(text: string): string[] {
  const value = iniSection(text, "testenv")
    .split(/\n(?=[^\s#;])/)
    .find((setting) => /^deps *=/.test(setting));
  const lines = (value ?? "").replace(/^deps *=/, "").split("\n");
  return lines
    .map((line) => line.split("#")[0]?.trim() ?? "")
    .filter((line) => isRequirement(line) && !/[:{]/.test(line));
}
