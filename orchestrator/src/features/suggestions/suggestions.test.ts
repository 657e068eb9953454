import { AcceptedSuggestion } from "@deskhand/protocol";
import { expect } from "vitest";
import { repositoriesOf } from "../../work/projects/queries.ts";
import { test } from "../projects/testing/world.ts";
import { accept } from "./accept.ts";
import { readTree } from "./reading/mirror.ts";
import { isRead, suggest } from "./suggest.ts";

const FILES = {
  "package.json": '{\n  "packageManager": "pnpm@9.1.0",\n  "scripts": { "dev": "vite" }\n}\n',
  "pnpm-workspace.yaml": "packages:\n  - ui\n",
  "ui/package.json": '{ "dependencies": { "react": "19" } }\n',
  "api/pyproject.toml": '[build-system]\nrequires = ["flit_core"]\n',
  "api/tox.ini": "[testenv]\ndeps =\n    pytest\n",
  ".devcontainer.json": '{\n  // Ours\n  "containerEnv": { "PLACE": "Café" }\n}\n',
};
const SAVED: Record<string, (text: string) => Buffer> = {
  clean: (text) => Buffer.from(text),
  windows: (text) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`),
  powershell: (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  ansi: (text) => Buffer.from(text, "latin1"),
  untidy: (text) => Buffer.from(`\n${text.replaceAll("\n", "  \n\n").trimEnd()}`),
};

test("the base branch gives one suggestion, however its files were saved", async ({ world }) => {
  const large = {
    "big/package.json": " ".repeat(300_000),
    "big/yarn.lock": `__metadata:\n  version: 8\n${"#\n".repeat(200_000)}`,
  };
  const suggestions = [];
  for (const [name, save] of Object.entries(SAVED)) {
    const files = Object.fromEntries(Object.entries(FILES).map(([path, text]) => [path, save(text)]));
    const upstream = world.upstream(`${name}/shop.git`, { ...files, ...large });
    upstream.push("other", { "go.mod": "" });
    const { id } = await world.add({ name, repositories: [{ url: upstream.url }] });
    const trees = (await repositoriesOf(world.db, id)).map((each) => readTree(world.git, each, isRead));
    suggestions.push(suggest(await Promise.all(trees)));
  }
  expect(suggestions[0]).toMatchObject({
    startup: expect.stringMatching(
      /pip install pytest\n.*\npnpm install .*\nyarn install --immutable\n.*\npnpm run dev &\n$/s,
    ),
    variables: [{ name: "PLACE", value: "Café" }],
    unused: [{ from: "big/package.json", why: "It is over 256 kB." }],
  });
  for (const suggestion of suggestions) expect(suggestion).toEqual(suggestions[0]);
});

test("accepting overwrites only what it is told to, and a refusal changes nothing", async ({ world }) => {
  const variables = [
    { name: "MODE", value: "mine" },
    { name: "KEPT", value: "1" },
  ];
  const repositories = [{ url: world.upstream("shop.git").url }];
  const { id } = await world.add({ name: "shop", repositories, settings: { variables } });
  await world.startup.save(id, { script: "mine\n", seen: null });
  const needs = { projects: world.projects, scripts: { setup: world.setup, startup: world.startup } };
  const wanted = { setup: "npm ci\n", startup: "npm start\n", variables: [{ name: "MODE", value: "dev" }] };
  const acceptWith = (replace: string[]) =>
    accept(needs, id, AcceptedSuggestion.parse({ ...wanted, replace }), { kind: "browser", name: "", address: null });

  await expect(acceptWith(["startup"])).rejects.toMatchObject({
    code: "suggestion_conflict",
    details: ["variable.MODE"],
  });
  expect([(await world.setup.read(id)).script, (await world.startup.read(id)).script]).toEqual(["", "mine\n"]);

  const project = await acceptWith(["startup", "variable.MODE"]);
  expect(project.settings.variables).toEqual([variables[1], ...wanted.variables]);
  expect([(await world.setup.read(id)).script, (await world.startup.read(id)).script]).toEqual([
    wanted.setup,
    wanted.startup,
  ]);
  expect(await acceptWith([])).toEqual(project);
});
