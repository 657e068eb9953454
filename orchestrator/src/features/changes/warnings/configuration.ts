import { parse } from "jsonc-parser";
import * as z from "zod";
import { anyOf, type Edit, type Finding, linesOf, some } from "./edit.ts";
import { withoutSecrets } from "./secrets.ts";

const CI = anyOf([
  /^\.(?:github|forgejo|gitea)\/(?:workflows\/[^/]+\.ya?ml$|actions\/)/,
  /^\.(?:ci|circleci|buildkite|woodpecker|gitlab\/ci)\/(?!.*\.md$)/,
  /(?:^|\/)(?:\.(?:gitlab-ci|travis|drone|woodpecker|cirrus)|(?:azure|bitbucket)-pipelines|\.?appveyor)\.ya?ml$/,
  /(?:^|\/)Jenkinsfile$/,
]);

/** Files that do nothing but say how tests or linters run. */
const WHOLE = anyOf([
  /(?:^|\/)(?:jest|vitest|playwright|cypress|karma|wdio|ava|eslint)\.(?:config|conf|workspace)\.\w+$/,
  /(?:^|\/)\.(?:mocharc|nycrc|c8rc|eslintrc|eslintignore|coveragerc|rspec|flake8|golangci|rubocop)(?:\.\w+)?$/,
  /(?:^|\/)(?:\.?pytest\.(?:ini|toml)|tox\.ini|noxfile\.py|\.?ruff\.toml|mypy\.ini|biome\.jsonc?|nextest\.toml)$/,
  /(?:^|\/)(?:testng\.xml|junit-platform\.properties)$/,
  /^(?:(?:scripts?|bin|tools|hack)\/)?(?:run[_-]?)?(?:tests?|check|lint|ci)\.(?:sh|bash)$/,
  /^(?:scripts?|bin)\/(?:run[_-]?)?(?:tests?|check|lint|ci)$/,
]);

type Part = (lines: string[]) => string[];

const depthOf = (line: string) => line.length - line.trimStart().length;

/** The lines that match, each with those that are indented under it. */
const blocks =
  (start: RegExp): Part =>
  (lines) => {
    let depth: number | null = null;
    return lines.filter((line) => {
      if (depth !== null && depthOf(line) > depth) return true;
      depth = start.test(line) ? depthOf(line) : null;
      return depth !== null;
    });
  };

/** The sections of a TOML or INI file whose headings match, and other lines that do. */
const sections =
  (heading: RegExp, other?: RegExp): Part =>
  (lines) => {
    let inside = false;
    return lines.filter((line) => {
      if (line.startsWith("[")) inside = heading.test(line);
      return inside || other?.test(line);
    });
  };

const mavenTesting: Part = (lines) => {
  const plugins = lines.join("\n").split(/<\/?plugin>/);
  const testing = plugins.filter((text, index) => index % 2 === 1 && /surefire|failsafe/.test(text));
  const skips = lines.filter((line) => /<(?:skip(?:Tests|ITs)|maven\.test\.|testFailureIgnore)/.test(line));
  return [...testing.flatMap(linesOf).filter((line) => !line.includes("<version>")), ...skips];
};

/** Files that also hold much else, such as dependencies, and the part of each that matters. */
const PARTS: [RegExp, Part][] = [
  [/(?:^|\/)(?:(?:GNUm|M|m)akefile|[Jj]ustfile)$/, blocks(/^(?:tests?|check|lint|ci|verify)\b[\w -]*:(?!=)/)],
  [/(?:^|\/)Rakefile$/, blocks(/TestTask|RakeTask|\btask\b.*\b(?:test|spec|default)\b/)],
  [/(?:^|\/)vite\.config\.\w+$/, blocks(/^\s*test:/)],
  [/(?:^|\/)tsconfig[\w.]*\.json$/, blocks(/"(?:strict\w*|noImplicitAny)": ?false|"noCheck"/)],
  [
    /(?:^|\/)build\.gradle(?:\.kts)?$/,
    blocks(/^\s*(?:tasks\.)?test\b(?: ?\{|\.)|^\s*tasks\..*(?:["']test["']|\bTest\b)/),
  ],
  [/(?:^|\/)pom\.xml$/, mavenTesting],
  [/(?:^|\/)(?:pyproject\.toml|setup\.cfg)$/, sections(/^\[(?:tool[.:])?(?:pytest|coverage|tox|ruff|mypy|flake8)\b/)],
  [/(?:^|\/)Cargo\.toml$/, sections(/^\[\[test\]\]/, /^(?:autotests|test|doctest) ?= ?false/)],
  [/(?:^|\/)conftest\.py$/, blocks(/^collect_ignore|^def pytest_(?:collection|ignore_collect|runtest|sessionfinish)/)],
  [/(?:^|\/)(?:spec|rails)_helper\.rb$/, blocks(/\.(?:filter_run|exclude_pattern|pattern)/)],
];

const MANIFEST = /(?:^|\/)package\.json$/;
const Manifest = z.looseObject({ scripts: z.record(z.string(), z.string()).catch({}) }).catch({ scripts: {} });
const CHECK_SCRIPT = /^(?:pre|post)?(?:test|lint|check|type-?check|verify|e2e|coverage|ci)(?:$|[:_-])/;
const RUNNERS = ["jest", "mocha", "ava", "nyc", "c8"];

export const scriptsOf = (manifest: string | null): Record<string, string> =>
  Manifest.parse(parse(manifest ?? "")).scripts;

const ANY = anyOf([CI, WHOLE, MANIFEST, ...PARTS.map(([files]) => files)]);
export const isConfiguration = (path: string): boolean => ANY.test(path);

const meaningful = (text: string | null) => linesOf(text).filter((line) => !/^\s*(?:$|#|\/\/)/.test(line));

/** Changes to CI, or to what a project's tests and linters run. Comments and blank lines do not count. */
export function changedConfiguration(edit: Edit): Finding[] {
  const { path, oldPath, before, after } = edit;
  const matches = (files: RegExp) => files.test(path) || files.test(oldPath);
  if (!isConfiguration(path) && !isConfiguration(oldPath)) return [];
  const [old, now] = [meaningful(before), meaningful(after)];
  if (matches(CI) || matches(WHOLE)) {
    const same = old.join("\n") === now.join("\n");
    if (same && path === oldPath) return [];
    const verb = before === null ? "added" : after === null ? "deleted" : same ? "moved" : "changed";
    if (matches(CI)) return [{ kind: "ci", path, text: `A file that says what CI runs was ${verb}.` }];
    return [{ kind: "test_config", path, text: `A file that says how tests or linters run was ${verb}.` }];
  }
  // A package that comes or goes brings its own settings. A new conftest.py reaches the tests that are there.
  if ((before === null && !path.endsWith("conftest.py")) || after === null) return [];
  if (matches(MANIFEST)) return changedManifest(edit);
  const part = PARTS.find(([files]) => matches(files))?.[1];
  const read = (lines: string[]) => part?.(lines).join("").replace(/\s/g, "");
  if (read(old) === read(now)) return [];
  return [{ kind: "test_config", path, text: "The part that says how tests or linters run was changed." }];
}

function changedManifest({ path, before, after }: Edit): Finding[] {
  const [old, now] = [Manifest.parse(parse(before ?? "")), Manifest.parse(parse(after ?? ""))];
  // A script that is only added runs in no check, unless npm runs it around another.
  const hooks = Object.keys(now.scripts).filter((name) => /^(?:pre|post)|^test$/.test(name));
  const names = new Set([...Object.keys(old.scripts), ...hooks].filter((name) => CHECK_SCRIPT.test(name)));
  for (const name of names) {
    for (const [, called] of String(old.scripts[name]).matchAll(/\b(?:run|yarn|pnpm) (?!run )([\w:-]+)/g)) {
      if (called && Object.hasOwn(old.scripts, called)) names.add(called);
    }
  }
  const changed = [
    ...[...names].filter((name) => old.scripts[name] !== now.scripts[name]).map((name) => `scripts.${name}`),
    ...RUNNERS.filter((key) => JSON.stringify(old[key]) !== JSON.stringify(now[key])),
  ].map((name) => withoutSecrets(name).slice(0, 60));
  if (changed.length === 0) return [];
  return [{ kind: "test_config", path, text: `What tests or linters run was changed: ${some(changed)}.` }];
}
