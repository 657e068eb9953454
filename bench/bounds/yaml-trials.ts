import { projectApi, skillApi } from "@deskhand/protocol";
import { yamlBounds } from "../../orchestrator/src/base/yaml.ts";
import type { Trial } from "./trials.ts";

const HEAD = "apiVersion: helix.ml/v1alpha1\nkind: Project\nmetadata:\n  name: applied\nspec:\n";
const BIG = 1_900_000;
const { lines, values, tokens } = yamlBounds;

const each = (count: number, line: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => line(n)).join("\n");
const variables = (count: number) => `  sandbox:\n    variables:\n${each(count, (n) => `      V${n}: x`)}`;
const hosts = (count: number) => `  sandbox:\n    allowed_hosts:\n${each(count, (n) => `      - h${n}.test`)}`;
const files = (count: number) => `  sandbox:\n    files:\n${each(count, (n) => `      f${n}: ${"x".repeat(90_000)}`)}`;
const tasks = (count: number) => `  tasks:\n${each(count, (n) => `    - title: Task ${n}\n      description: Do it`)}`;

const within: Record<string, () => string> = {
  "200 variables": () => variables(200),
  "500 hosts": () => hosts(500),
  "20 files": () => files(20),
  "1,000 tasks": () => tasks(1000),
  "a script of the most lines": () => `  startup: |\n${each(lines - 10, () => "    echo a")}`,
  "the most comments": () => each(tokens / 2 - 100, () => "# a comment"),
  "the most unknown keys": () => each(values / 2 - 20, (n) => `  k${n}: x`),
  "the most aliases": () => `  a: &a x\n${each(values / 2 - 20, (n) => `  k${n}: *a`)}`,
  "a long key": () => `  ? ${"k".repeat(BIG)}\n  : x`,
};

const past: Record<string, () => string> = {
  "201 variables": () => variables(201),
  "14,000 variables": () => variables(14_000),
  "50,000 variables": () => variables(50_000),
  "501 hosts": () => hosts(501),
  "200,000 hosts in one text": () => `  sandbox:\n    allowed_hosts: ${"a.test,".repeat(200_000)}`,
  "900,000 technologies in one text": () => `  technologies: ${"a,".repeat(900_000)}`,
  "21 files": () => files(21),
  "1,001 tasks": () => tasks(1001),
  "31 repositories": () => `  repositories:\n${each(31, (n) => `    - /none/${n}`)}`,
  "too many lines": () => "\r".repeat(BIG),
  "deep lists": () => `  description: ${"[".repeat(BIG)}`,
  "a million commas": () => `  description: [${",".repeat(BIG)}]`,
  "many faults": () => `  description: [${",".repeat(tokens - 100)}]`,
  "many stray brackets": () => `  description: x\n${"]".repeat(tokens - 100)}`,
  "many anchors": () => `  description: ${"&a ".repeat(tokens / 2 - 100)}x`,
  "bad escapes": () => `  description: "${"\\q".repeat(BIG / 2)}"`,
  "good escapes": () => `  description: "${"\\n".repeat(BIG / 2)}"`,
  "spaces in a word": () => `  agent:\n    model: a${" ".repeat(BIG)}a`,
  "spaces in a text of two lines": () => `  description: a${" ".repeat(BIG)}a\n    b`,
  "spaces in a quoted text": () => `  description: 'a${" ".repeat(BIG)}a'`,
  "a long number": () => `  sandbox:\n    cpus: ${"1".repeat(BIG)}x`,
  "a long host": () => `  sandbox:\n    allowed_hosts: [${"a.".repeat(BIG / 2)}]`,
  "aliases that expand": () => `  guidelines: &a ${"x".repeat(90_000)}\n  tasks:\n${each(1000, () => "    - *a")}`,
  "merges that expand": () =>
    `  a: &a\n${each(5000, (n) => `    k${n}: x`)}\n  tasks:\n${each(1000, () => "    - <<: *a")}`,
};

function skillTrial(what: string, frontMatter: string): Trial {
  const base64 = Buffer.from(`---\nname: a\ndescription: b\n${frontMatter}\n---\n`).toString("base64");
  const body = { files: [{ path: "SKILL.md", base64 }] };
  return { route: skillApi.add, what, kind: "within", make: () => ({ body }) };
}

export const yamlTrials: Trial[] = [
  ...Object.entries({ within, past }).flatMap(([kind, specs]) =>
    Object.entries(specs).map(
      ([what, spec]): Trial => ({
        route: projectApi.apply,
        what: `a YAML with ${what}`,
        kind: kind === "past" ? "past" : "within",
        make: () => ({ body: { yaml: HEAD + spec() } }),
      }),
    ),
  ),
  skillTrial(
    "front matter of 14,000 keys",
    each(14_000, (n) => `k${n}: x`),
  ),
  skillTrial("front matter of 14,000 aliases", `a: &a x\n${each(14_000, (n) => `k${n}: *a`)}`),
];
