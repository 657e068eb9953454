import { decodeText, defaultProjectSettings, ProjectSettings, type YamlRemark } from "@deskhand/protocol";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { UserError } from "../../../base/errors.ts";
import { settingsOf } from "../../../work/projects/queries.ts";
import { nameFault } from "../editing/checks.ts";
import { planApply, tasksToAdd } from "./plan.ts";
import { readManifest } from "./read.ts";
import { writeManifest } from "./write.ts";

const HEAD = "apiVersion: helix.ml/v1alpha1\nkind: Project\nmetadata:\n  name: shop\nspec:\n";

/** The first line of `spec` is line 6. */
const read = (spec: string) => readManifest(HEAD + spec.replace(/^/gm, "  "));

function errorsOf(work: () => unknown): YamlRemark[] {
  try {
    work();
  } catch (error) {
    if (error instanceof UserError && error.code === "invalid_yaml") return error.details as YamlRemark[];
    throw error;
  }
  return [];
}

const HELIX = `${HEAD}  description: Café orders
  technologies: [Go, 1.10]
  guidelines: |
    Test first.
  repositories:
    - url: https://git.example/acme/web.git
      branch: trunk
    - url: https://git.example/acme/api.git
      default_branch: 2.0
      primary: true
  startup:
    install: npm ci
    start: npm run dev
  auto_start_backlog_tasks: true
  kanban:
    wip_limits: {planning: 3, implementation: 0}
  tasks:
    - title: Add a cart
      description: With a total.
  agent:
    name: Shop assistant
    runtime: claude_code
    provider: anthropic
    model: claude-x
    credentials: subscription
    tools: {web_search: true}
    display: {resolution: 1080p, fps: 60}
`;

test("checks keep their order, and one that is not a name and a command is refused at its line", () => {
  expect(read("checks:\n  test: npm test  # all\n  2nd: true\nchecking: {rounds: 0}").settings).toEqual({
    checks: [
      { name: "test", command: "npm test" },
      { name: "2nd", command: "true" },
    ],
    checkRounds: 0,
  });
  expect(errorsOf(() => read("checks:\n  a/b: make\n  lint:\n  build: [make]"))).toMatchObject([
    { line: 7, message: expect.stringContaining("A check's name") },
    { line: 8, message: expect.stringContaining("needs a command") },
    { line: 9, message: expect.stringContaining("Expected text") },
  ]);
});

describe("a file written for Helix", () => {
  test("is read unchanged", () => {
    expect(readManifest(HELIX)).toMatchObject({
      name: "shop",
      settings: {
        description: "Café orders",
        technologies: ["Go", "1.10"],
        guidelines: "Test first.\n",
        autoStart: true,
        wipLimits: { planning: 3, implementation: null },
        agent: "claude-code",
        provider: "anthropic",
        model: "claude-x",
        resolution: { width: 1920, height: 1080 },
      },
      repositories: [
        { baseBranch: "trunk", primary: false },
        { baseBranch: "2.0", primary: true },
      ],
      startup: "#!/usr/bin/env bash\nset -e\nnpm ci\nnpm run dev\n",
      tasks: [{ title: "Add a cart", prompt: "Add a cart\n\nWith a total.", skipPlan: false }],
    });
  });

  test("has each key that is not acted on named, with what is used instead", () => {
    const { warnings } = readManifest(HELIX);
    expect(warnings.map(({ line, key }) => `${line} ${key}`)).toEqual([
      "26 spec.agent.name",
      "30 spec.agent.credentials",
      "31 spec.agent.tools",
      "32 spec.agent.display.fps",
    ]);
    const [, runtime] = readManifest(HELIX.replace("claude_code", "goose_code")).warnings;
    expect(runtime?.message).toMatch(/"goose_code".*OpenCode.*instead/);
  });

  test.each([
    ["codex_cli", "codex"],
    ["gemini_cli", "gemini-cli"],
    ["qwen_code", "qwen-code"],
  ])("with the runtime %s chooses %s", (runtime, agent) => {
    expect(readManifest(HELIX.replace("claude_code", runtime)).settings.agent).toBe(agent);
  });

  test.each([
    ["a byte order mark", Buffer.from(`\uFEFF${HELIX}`)],
    ["CRLF", Buffer.from(HELIX.replaceAll("\n", "\r\n"))],
    ["CR", Buffer.from(HELIX.replaceAll("\n", "\r"))],
    ["UTF-16LE", Buffer.from(`\uFEFF${HELIX}`, "utf16le")],
    ["UTF-16BE and no mark", Buffer.from(HELIX, "utf16le").swap16()],
    ["Windows-1252", Buffer.from(HELIX, "latin1")],
    ["no-break spaces", Buffer.from(HELIX.replace(/^ {2}(?=\w)/gm, "\u00A0\u00A0"))],
    ["tabs throughout", Buffer.from(HELIX.replace(/^( {2})+/gm, (spaces) => "\t".repeat(spaces.length / 2)))],
    ["curly quotes", Buffer.from(HELIX.replace("shop", "“shop”").replace("trunk", "‘trunk’"))],
    ["yes, and quoted numbers", Buffer.from(HELIX.replaceAll(": true", ": Yes").replace("3", '"3"'))],
    ["an empty document after it", Buffer.from(`${HELIX}---\n`)],
  ])("reads the same with %s", (_, bytes) => {
    expect(readManifest(decodeText(bytes))).toEqual(readManifest(HELIX));
  });
});

test("a file copied with its Markdown fence is read", () => {
  expect(readManifest(`\`\`\`yaml\n${HEAD}  description: x\n\`\`\`\n`).settings).toEqual({ description: "x" });
});

test("every error is reported, by line and key", () => {
  const spec = "sandbox:\n  cpus: many\n  memory_mb: 4,096\n  files:\n    ../x: y\nauto_start_backlog_tasks: maybe";
  expect(errorsOf(() => read(spec)).map(({ line, key }) => `${line} ${key}`)).toEqual([
    "7 spec.sandbox.cpus",
    "8 spec.sandbox.memory_mb",
    "10 spec.sandbox.files.../x",
    "11 spec.auto_start_backlog_tasks",
  ]);
});

test.each([
  ["", /empty/],
  ["just some text", /key: value/],
  [HEAD.replace("Project", "Agent"), /Expected Project/],
  [HEAD.replace("shop", ""), /needs a name/],
  [`${HEAD}\tdescription: x`, /tab/],
  [`${HEAD}  description: a\n  description: b`, /twice/],
  [`${HEAD}---\n${HEAD}`, /second document/],
  [`${HEAD}repository: {url: /a}`, /belongs under "spec"/],
  [`${HEAD}  repository: {url: /a}\n  repositories: [{url: /b}]`, /not both/],
  [`${HEAD}  repositories: [{url: /a, primary: true}, {url: /b, primary: true}]`, /Only one/],
  [`${HEAD}  repository: {url: /a, branch: x, default_branch: y}`, /another branch/],
  [`${HEAD}  description: *.js`, /names no anchor/],
  [`${HEAD}  description: "a\\0b"`, /binary/],
])("%j is refused with its cause", (text, cause) => {
  expect(errorsOf(() => readManifest(text))[0]?.message).toMatch(cause);
});

test("a value out of range is refused with what is allowed", () => {
  const spec = "budget: {tokens: 0}\nsandbox: {cpus: -1}\nagent: {display: {resolution: 10x1000}}";
  expect(errorsOf(() => read(spec)).map(({ key, message }) => `${key}: ${message}`)).toEqual([
    "spec.budget.tokens: Give a whole number from 1 to 1,000,000,000,000.",
    "spec.sandbox.cpus: Give a number from 0.25 to 256.",
    "spec.agent.display.resolution: width: Give a whole number from 800 to 5,120.",
  ]);
});

const variables = (count: number) =>
  `sandbox:\n  variables:\n${Array.from({ length: count }, (_, n) => `    V${n}: x`).join("\n")}`;

test("50,000 variables are refused before a third of them is read", () => {
  const [error] = errorsOf(() => read(variables(50_000)));
  expect(error?.message).toMatch(/more than 30,000 keys and values.*at most 200 variables/);
  expect(error?.line).toBeLessThan(50_000 / 3);
  expect(errorsOf(() => read(variables(201)))).toEqual([
    { line: 7, key: "spec.sandbox.variables", message: "Give at most 200 items." },
  ]);
});

test.each([
  ["lines", "\n".repeat(100_000)],
  ["levels", `description: ${"[".repeat(20_000)}`],
  ["levels", `tasks:\n${"- ".repeat(20_000)}x`],
  ["words, marks and comments", `tasks: [${",".repeat(500_000)}]`],
])("a file of too many %s is refused", (what, spec) => {
  expect(errorsOf(() => read(spec))[0]?.message).toMatch(new RegExp(`too large. It has more than [\\d,]+ ${what}`));
});

test("the fullest project is within the file's bounds", () => {
  const hosts = Array.from({ length: 500 }, (_, n) => `\n  - h${n}.example.com # why`).join("");
  const tasks = "\n- title: A task\n  description: |\n    Do it.\n  skip_plan: true".repeat(1000);
  expect(read(`${variables(200)}\n  allowed_hosts:${hosts}\ntasks:${tasks}`).tasks).toHaveLength(1000);
});

test("a misspelt key and a text cut short by # are pointed out", () => {
  const { warnings } = read("repository: {url: /a, defaultBranch: dev}\ndescription: Fix bug #12");
  expect(warnings.map(({ message }) => message)).toEqual([
    expect.stringContaining('Did you mean "default_branch"?'),
    expect.stringContaining("starts a comment"),
  ]);
});

test("anchors and merges work, and cannot blow a small file up", () => {
  const { repositories } = read("repositories:\n- &first {url: /a, branch: dev}\n- {<<: *first, url: /b}");
  expect(repositories?.[1]).toMatchObject({ url: "/b", baseBranch: "dev" });
  const bomb = `guidelines: &big ${"x".repeat(90_000)}\ntasks:\n${"- {title: t, description: *big}\n".repeat(900)}`;
  expect(errorsOf(() => read(bomb))[0]?.message).toMatch(/too large/);
});

test("a title that is listed twice stands for two tasks", () => {
  const { tasks } = read("tasks: [a, b, a]");
  expect(tasksToAdd(tasks, ["a", "c"]).map(({ title }) => title)).toEqual(["b", "a"]);
});

describe("properties", () => {
  const run = { seed: 7, numRuns: 300 };
  const pieces = [
    "a",
    "é",
    "😀",
    " ",
    "\n",
    "\t",
    "\r",
    "\u00A0",
    "#1",
    ": ",
    "- ",
    "“",
    "”",
    "'",
    '"',
    "null",
    "~",
    "|",
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((parts) => parts.join(""));
  const word = text.map((each) => each.trim()).filter((each) => each !== "" && !nameFault(each));
  const limit = fc.option(fc.integer({ min: 1, max: 1000 }));
  const chosen = fc.record({
    description: text,
    guidelines: text,
    technologies: fc.array(word, { maxLength: 3 }),
    provider: fc.option(word),
    model: fc.option(word),
    cpus: fc.double({ min: 0.25, max: 256, noNaN: true }),
    autoStart: fc.boolean(),
    prepare: fc.boolean(),
    wipLimits: fc.record({ planning: limit, implementation: limit, review: limit }),
    prompts: fc.record({ planning: word }, { requiredKeys: [] }),
  });

  test("an export gives the same project back, without a warning, and a second apply changes nothing", () => {
    const startup = fc.option(text.filter((each) => each.trim() !== ""));
    fc.assert(
      fc.property(word, chosen, startup, startup, (name, some, yamlStartup, yamlSetup) => {
        const settings = ProjectSettings.parse({ ...defaultProjectSettings, ...some });
        const manifest = readManifest(writeManifest({ name, repositories: [], settings }, { yamlStartup, yamlSetup }));
        const { after } = planApply(manifest, undefined);
        expect([after.name, settingsOf(after), after.yamlStartup, after.yamlSetup]).toEqual([
          name,
          settings,
          yamlStartup,
          yamlSetup,
        ]);
        expect(manifest.warnings).toEqual([]);
        expect(planApply(manifest, after).changes).toEqual([]);
      }),
      run,
    );
  });

  test("a mangled file is read, or refused with a line, and never crashes the reader", () => {
    const junk = fc.constantFrom(...pieces, "[", "{", "&a ", "*a", "!!int ", "? ", "<<: ", "---\n", "\0");
    const edit = fc.tuple(fc.nat(HELIX.length), fc.nat(12), junk);
    fc.assert(
      fc.property(fc.array(edit, { minLength: 1, maxLength: 4 }), (edits) => {
        const mangled = edits.reduce((all, [at, cut, put]) => all.slice(0, at) + put + all.slice(at + cut), HELIX);
        for (const { line } of errorsOf(() => planApply(readManifest(mangled), undefined))) {
          expect(line).toBeGreaterThan(0);
        }
      }),
      { ...run, numRuns: 1000 },
    );
  });
});
