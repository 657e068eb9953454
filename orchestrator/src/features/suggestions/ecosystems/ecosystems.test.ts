import { expect, test } from "vitest";
import { suggest } from "../suggest.ts";
import { commandsOf, type Files, suggestFor, treeOf } from "../testing/trees.ts";

const app = { dependencies: { express: "^5" } };
const setupOf = (files: Files) => commandsOf(suggestFor(files).setup);
const installsOf = (files: Files) => setupOf(files).filter((line) => /^(once|uv) /.test(line));

test.each<[Files, string]>([
  [{ "package.json": app, "package-lock.json": "" }, "npm ci"],
  [{ "package.json": app }, "npm install --no-save"],
  [{ "package.json": app, "pnpm-lock.yaml": "" }, "pnpm install --frozen-lockfile"],
  [{ "package.json": { ...app, packageManager: "pnpm@9.1.0" } }, "pnpm install --no-lockfile"],
  [{ "package.json": app, "yarn.lock": "" }, "yarn install --frozen-lockfile"],
  [{ "package.json": app, "yarn.lock": "__metadata:\n  version: 8\n" }, "yarn install --immutable"],
  [{ "package.json": { packageManager: "yarn@4.5.0" }, "yarn.lock": "" }, "yarn install --immutable"],
])("%j is installed with %s", (files, command) => {
  expect(setupOf(files)).toEqual([expect.stringContaining(command)]);
});

test("of two lockfiles, the one of the named package manager is used, and the other is named", () => {
  const files = { "package.json": { packageManager: "npm@11.0.0" }, "package-lock.json": "", "yarn.lock": "" };
  expect(suggestFor(files)).toMatchObject({
    setup: expect.stringContaining("# From package-lock.json\nnpm ci"),
    unused: [{ from: "yarn.lock" }],
  });
});

test("a project that needs a second Yarn is named, since its command would fail", () => {
  const files = {
    "package.json": { ...app, packageManager: "yarn@4.5.0" },
    "old/package.json": app,
    "old/yarn.lock": "",
  };
  expect(setupOf(files)).toEqual(["yarn install"]);
  expect(suggestFor(files).unused).toMatchObject([{ from: "old/package.json" }]);
});

test("a workspace is installed once, a project beside it by itself, and an example not at all", () => {
  const others = { "packages/ui/package.json": app, "site/package.json": app, "examples/one/package.json": app };
  const roots: Files[] = [
    { "package.json": { workspaces: ["./packages/*"] } },
    { "package.json": { workspaces: { packages: ["packages/ui"] } } },
    { "package.json": {}, "pnpm-workspace.yaml": "packages:\n  - '**'\n  - '!site' # Has its own\n" },
  ];
  for (const root of roots) {
    expect(setupOf({ ...root, ...others }).map((line) => line.replace(/^p?npm .*/, "install"))).toEqual([
      "install",
      "cd ~/repos/shop/site",
      "install",
    ]);
  }
});

test.each([
  ["vite", 5173],
  ["prisma generate && next dev -p 4000", 4000],
  ["cross-env PORT=8081 node src/server.js", 8081],
])("the script %s is started last, and its port is %d", (dev, port) => {
  const { setup, startup, ports } = suggestFor({ "package.json": { ...app, scripts: { dev } }, "go.mod": "" });
  expect(commandsOf(startup).at(-1)).toBe("npm run dev &");
  expect(setup).not.toContain("run dev");
  expect(ports).toEqual([{ port, label: "npm run dev", from: "package.json" }]);
});

test("a script that only watches or builds is named, and not started", () => {
  const { startup, unused } = suggestFor({ "package.json": { scripts: { dev: "vite build --watch" } } });
  expect([startup, unused]).toMatchObject(["", [{ what: 'The script "dev"' }]]);
});

const built = '[build-system]\nrequires = ["hatchling"]\n[project]\nname = "shop"\n';

test.each<[string, Files, string[]]>([
  [
    "requirements for tests",
    { "requirements.txt": "", "requirements-test.txt": "", "requirements-docs.txt": "" },
    ["pip install -r requirements-test.txt", "pip install -r requirements.txt"],
  ],
  [
    "a folder of requirements",
    { "requirements/base.txt": "", "requirements/dev.txt": "" },
    ["pip install -r requirements/base.txt", "pip install -r requirements/dev.txt"],
  ],
  [
    "an extra for tests",
    { "pyproject.toml": `${built}[project.optional-dependencies]\ntests = ["pytest"]\ndev = []\ngpu = []` },
    ["pip install -e '.[tests]'"],
  ],
  [
    "a group for tests",
    { "pyproject.toml": `${built}[dependency-groups]\ntest = ["pytest"]` },
    ["pip install -e .", "pip install 'pip>=25.1'", "pip install --group test"],
  ],
  [
    "an application that is no package",
    { "pyproject.toml": '[project]\ndependencies = ["flask>=3", "--index-url=elsewhere"]', "tests/test_app.py": "" },
    ["pip install 'flask>=3'", "pip install pytest"],
  ],
  ["setup.py", { "setup.py": 'setup(extras_require={"test": ["pytest"]})' }, ["pip install -e '.[test]'"]],
  [
    "setup.cfg",
    { "setup.py": "setup()", "setup.cfg": "[options.extras_require]\ntesting =\n  pytest\n" },
    ["pip install -e '.[testing]'"],
  ],
  [
    "tox's list",
    {
      "setup.py": "",
      "tox.ini": "[testenv]\ndeps =\n  pytest>=8 # New\n# Old\n  py38: mock\n  freezegun\ncommands = x",
    },
    ["pip install -e .", "pip install 'pytest>=8' freezegun"],
  ],
  [
    "Poetry",
    { "pyproject.toml": '[tool.poetry]\nname = "My-Shop"\n[tool.poetry.group.test]', "src/my_shop/a.py": "" },
    ["poetry install --no-interaction --with test"],
  ],
  ["Poetry with no package", { "poetry.lock": "" }, ["poetry install --no-interaction --no-root"]],
  [
    "a workspace of uv's",
    {
      "uv.lock": "",
      "pyproject.toml": "[tool.uv.workspace]\n[dependency-groups]\ntest = []",
      "a/pyproject.toml": built,
    },
    ["uv sync --inexact --frozen --all-packages --group test"],
  ],
  ["only a tool's settings", { "pyproject.toml": "[tool.ruff]", "docs/requirements.txt": "" }, []],
])("Python with %s", (_, files, installs) => {
  expect(installsOf(files).map((line) => line.replace("once .venv ", ""))).toEqual(installs);
  expect(suggestFor(files).startup.includes("source .venv/bin/activate")).toBe(installs.length > 0);
});

test("the virtual environment that stays active is the one nearest to the root", () => {
  const lines = commandsOf(suggestFor({ "uv.lock": "", "tools/uv.lock": "" }).startup);
  expect(lines.slice(-3)).toEqual(["cd ~/repos/shop", "uv sync --inexact --frozen", "source .venv/bin/activate"]);
});

test("Go and Cargo fetch at each start, and compile their tests only in the setup", () => {
  const { setup, startup } = suggestFor({
    "go.work": "use (\n\t./api\n)",
    "api/go.mod": "",
    "tools/go.mod": "",
    "Cargo.toml": '[workspace]\nmembers = ["core"]',
    "core/Cargo.toml": "",
  });
  expect(commandsOf(startup)).toEqual([
    ...["cd ~/repos/shop/api", "go mod download", "cd ~/repos/shop/tools", "GOWORK=off go mod download"],
    ...["cd ~/repos/shop", "cargo fetch"],
  ]);
  expect(setup).toMatch(/go test -exec true.*cargo test --workspace --no-run/s);
});

test.each<[Files, string]>([
  [{ "pom.xml": "", "core/pom.xml": "" }, "~/.m2 mvn "],
  [{ "pom.xml": "", mvnw: "#!", ".mvn/wrapper/maven-wrapper.properties": "" }, "~/.m2 ./mvnw "],
  [{ "pom.xml": "", mvnw: "", ".mvn/wrapper/maven-wrapper.properties": "" }, "~/.m2 bash mvnw "],
  [{ "pom.xml": "", mvnw: "#!" }, "~/.m2 mvn "],
  [{ "settings.gradle.kts": "", gradlew: "#!", "app/build.gradle.kts": "" }, "~/.gradle gradle "],
])("%j is built once, with %s", (files, start) => {
  expect(installsOf(files)).toEqual([expect.stringContaining(`once ${start}`)]);
});

test("with several repositories, each line runs in its own and names it", () => {
  const { startup } = suggest([treeOf({ "README.md": "" }), treeOf({ "svc/go.mod": "" }, "api")]);
  expect(startup).toContain("# From api/svc/go.mod\ncd ~/repos/api/svc\ngo mod download\n");
});

test("toolchains are listed with the files that name them, and one that is not installed is named", () => {
  const features = { "example.test/features/python:1": { version: "3.12" } };
  const { toolchains, unused } = suggest([
    treeOf({ ".tool-versions": "nodejs 22\nruby 3.3\n" }),
    treeOf({ ".devcontainer.json": { features } }, "api"),
  ]);
  expect(toolchains).toEqual([
    { name: "Node.js", version: "22", from: "shop/.tool-versions" },
    { name: "Python", version: "3.12", from: "api/.devcontainer.json" },
  ]);
  expect(unused).toMatchObject([{ what: "ruby 3.3" }]);
});

test("a file that cannot be parsed is named with its line, and the rest is still suggested", () => {
  const { setup, unused } = suggestFor({
    "package.json": '{\n"name": }',
    "package-lock.json": "",
    "pyproject.toml": "[project]\n\nname = shop",
    "requirements.txt": "",
    ".devcontainer.json": "[".repeat(100_000),
    Gemfile: "",
  });
  expect(setup).toMatch(/pip install -r requirements.txt.*npm ci/s);
  expect(Object.fromEntries(unused.map(({ from, why }) => [from, why]))).toEqual({
    "package.json": "It cannot be parsed: value expected on line 2.",
    "pyproject.toml": "It cannot be parsed: line 3 is not valid TOML.",
    ".devcontainer.json": "It cannot be parsed: it is nested too deeply.",
    Gemfile: expect.stringContaining("Bundler"),
  });
});
