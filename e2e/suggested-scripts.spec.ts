import { environmentApi, networkApi } from "@deskhand/protocol";
import { expect, test } from "./testing/fixtures.ts";
import type { TestServer } from "./testing/server.ts";

// The package managers that `real-projects.spec.ts` does not meet.
const LONG = { timeout: 900_000 };
test.describe.configure({ timeout: 2 * LONG.timeout });

interface Case {
  files: Record<string, string>;
  /** Writes the lockfiles, which name the registry and so cannot be kept here. */
  lock: string;
  locks: string[];
  tests: string;
  passed: RegExp;
}

const manifest = (more: object = {}) =>
  JSON.stringify({
    name: "shop",
    scripts: { test: `node -p 'require("is-number")(5)'` },
    devDependencies: { "is-number": "7.0.0" },
    ...more,
  });
const PYTHON_TEST = "import six\n\ndef test_six():\n    assert six.PY3\n";
const PYPROJECT = '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.11"\ndependencies = ["six"]\n';
const TEST_GROUP = '[dependency-groups]\ntest = ["pytest"]\n';

const cases: Record<string, Case> = {
  "npm, Yarn 1 and a development container": {
    files: {
      ".gitignore": "node_modules\n",
      ".devcontainer.json": JSON.stringify({ postCreateCommand: "npm install -g semver" }),
      "npm/package.json": manifest(),
      "yarn/package.json": manifest({ packageManager: "yarn@1.22.22" }),
    },
    lock: "(cd npm && npm install) && (cd yarn && yarn install --force)",
    locks: ["npm/package-lock.json", "yarn/yarn.lock"],
    tests: "(cd npm && npm -s test) && (cd yarn && yarn -s test) && semver 1.2.3",
    passed: /^true\ntrue\n1\.2\.3\n$/,
  },
  "a later Yarn and pnpm": {
    files: {
      ".gitignore": "node_modules\n.yarn\n.pnp.*\n",
      "yarn/package.json": manifest({ packageManager: "yarn@4.9.1" }),
      "pnpm/package.json": manifest({ packageManager: "pnpm@9.15.9" }),
    },
    lock: "(cd yarn && yarn install) && (cd pnpm && pnpm install)",
    // Yarn writes the manifest again in its own layout.
    locks: ["yarn/package.json", "yarn/yarn.lock", "pnpm/pnpm-lock.yaml"],
    tests: "(cd yarn && yarn test) && (cd pnpm && pnpm -s test)",
    passed: /^true\ntrue\n$/,
  },
  "uv, Poetry and pip's groups": {
    files: {
      ".gitignore": "__pycache__\n*.egg-info\n",
      "pyproject.toml": `[build-system]\nrequires = ["setuptools"]\n${PYPROJECT}${TEST_GROUP}[tool.setuptools]\npackages = []\n`,
      "test_six.py": PYTHON_TEST,
      "uv/pyproject.toml": `${PYPROJECT}${TEST_GROUP}[tool.uv.sources]\n`,
      "uv/test_six.py": PYTHON_TEST,
      "poetry/pyproject.toml": `${PYPROJECT}[tool.poetry.group.test]\noptional = true\ndependencies = { pytest = "*" }\n`,
      "poetry/test_six.py": PYTHON_TEST,
    },
    lock: "(cd uv && uv lock) && (cd poetry && poetry lock)",
    locks: ["uv/uv.lock", "poetry/poetry.lock"],
    tests: "pytest -q test_six.py && (cd uv && uv run pytest -q) && (cd poetry && .venv/bin/pytest -q)",
    passed: /(1 passed.*){3}/s,
  },
  Gradle: {
    files: {
      ".gitignore": "build\n.gradle\n",
      "settings.gradle": "",
      "build.gradle": `plugins { id 'java' }
        repositories { mavenCentral() }
        dependencies {
          testImplementation 'org.junit.jupiter:junit-jupiter:5.10.2'
          testRuntimeOnly 'org.junit.platform:junit-platform-launcher'
        }
        dependencyLocking { lockAllConfigurations() }
        test { useJUnitPlatform(); testLogging.events 'passed' }`,
      "src/test/java/ShopTest.java": "class ShopTest { @org.junit.jupiter.api.Test void opens() {} }\n",
    },
    lock: "gradle --no-daemon dependencies --write-locks",
    locks: ["gradle.lockfile"],
    tests: "gradle --no-daemon test",
    passed: /opens\(\) PASSED/,
  },
};

async function startedUp(server: TestServer, project: Awaited<ReturnType<TestServer["addProject"]>>) {
  const task = await server.startTask("Hello", { project });
  await expect.poll(async () => (await task.show()).sandbox.startup?.state, LONG).toMatch(/succeeded|failed/);
  const { startup } = (await task.show()).sandbox;
  expect(startup?.state, startup?.tail).toBe("succeeded");
  return task;
}

for (const [name, { files, lock, locks, tests, passed }] of Object.entries(cases)) {
  test(`the scripts suggested for ${name} work with and without lockfiles @long`, async ({ deskhand }) => {
    const upstream = deskhand.upstream(files);
    const project = await deskhand.addProject({ upstream, settings: { networkMode: "allowlist" } });

    await test.step("with no lockfile and no environment, the startup script does it all", async () => {
      await deskhand.json("project", "suggest", project.id, "--accept");
      await deskhand.json("environment", "drop", project.id);
      const task = await startedUp(deskhand, project);
      expect(await task.sh(tests)).toMatch(passed);
      await task.sh(lock);
      const written = await Promise.all(locks.map(async (path) => [path, await task.sh(`cat ${path}`)]));
      upstream.commit("main", Object.fromEntries(written));
      await task.act("cancel");
    });

    await test.step("from the environment, a task downloads nothing and changes no file", async () => {
      await deskhand.json("project", "suggest", project.id, "--accept", "--yes");
      const { code } = await deskhand.cli(["environment", "build", project.id]);
      expect(code, (await deskhand.api.call(environmentApi.log, { project: project.id, query: {} })).text).toBe(0);
      const task = await startedUp(deskhand, project);
      expect(await task.sh(tests)).toMatch(passed);
      expect(await deskhand.api.call(networkApi.list, { task: task.id })).toEqual([]);
      expect(await task.sh("git status --porcelain")).toBe("");
    });
  });
}
