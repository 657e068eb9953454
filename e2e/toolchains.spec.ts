import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { agents, networkApi, type ProjectSettings } from "@deskhand/protocol";
import { readSettings } from "../orchestrator/src/base/settings/settings.ts";
import { expect, test } from "./testing/fixtures.ts";
import { serveRegistry } from "./testing/registry.ts";
import type { TestServer } from "./testing/server.ts";
import type { TestTask } from "./testing/task.ts";

test.describe.configure({ timeout: 1_200_000 });

async function startIn(
  server: TestServer,
  files: Record<string, string>,
  prompt: string,
  settings?: Partial<ProjectSettings>,
) {
  const project = await server.addProject({
    upstream: server.upstream(files),
    settings: { networkMode: "allowlist", prepare: false, ...settings },
  });
  const task = await server.startTask(prompt, { project });
  await task.settled();
  return task;
}

async function noticesOf(task: TestTask, level: string): Promise<string[]> {
  return (await task.thread()).flatMap((entry) => (entry.kind === "notice" && entry.level === level ? entry.text : []));
}

const hostsOf = (task: TestTask) => task.server.api.call(networkApi.list, { task: task.id });

async function expectOnlyRegistries(task: TestTask): Promise<void> {
  expect((await hostsOf(task)).filter(({ standing }) => standing !== "registry")).toEqual([]);
}

const USES_IS_NUMBER = `-p 'require("is-number")(5)'`;
const manifest = (more: object = {}) =>
  JSON.stringify({ name: "shop", dependencies: { "is-number": "7.0.0" }, ...more });

test("the Node.js and Python that a repository names are what everything runs", { tag: "@long" }, async ({
  deskhand,
}) => {
  const files = {
    ".nvmrc": "\uFEFFv20\r\n",
    ".python-version": "3.11\n",
    "package.json": manifest({ packageManager: "pnpm@9.15.9" }),
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\ndependencies = ["six"]\n[tool.uv]\npackage = false\n',
    ".gitignore": "node_modules\n.venv\n",
  };
  const versions = "node -v; pnpm -v; python -V";
  const named = /^v20\.\d+\.\d+\n9\.15\.9\nPython 3\.11\.\d+\n$/;
  const task = await startIn(deskhand, files, `$ (${versions}) > ~/scratch/agent`);

  await test.step("the agent, commands, login shells and the startup script", async () => {
    expect(await task.sh("cat ~/scratch/agent")).toMatch(named);
    expect(await task.sh(versions)).toMatch(named);
    expect(await task.sh(`bash -lc '${versions}'`)).toMatch(named);
    task.upstream.commit("helix-specs", { ".helix/startup.sh": `(${versions}) > ~/scratch/startup\n` });
    expect(await noticesOf(task, "info")).toContain("Installed pnpm 9.15.9 for package.json.");
  });

  await test.step("pnpm, npm, pip, uv and micromamba each fetch something", async () => {
    expect(await task.sh(`pnpm install >&2 && node ${USES_IS_NUMBER}`)).toBe("true\n");
    expect(await task.sh("npm install -g semver >&2 && semver 1.2.3")).toBe("1.2.3\n");
    expect(await task.sh("pip install cowsay >&2 && cowsay -t moo")).toContain("moo");
    const imports = `-c 'import six, sys; print(sys.version[:4])'`;
    expect(await task.sh(`uv run python ${imports}`)).toBe("3.11\n");
    expect(await task.sh(`cd /tmp && python -m venv v && v/bin/pip install six >&2 && v/bin/python ${imports}`)).toBe(
      "3.11\n",
    );
    expect(await task.sh("micromamba create -qy -n tools jq >&2 && micromamba run -n tools which jq")).toContain(
      "/tools/bin/jq",
    );
    await expectOnlyRegistries(task);
  });

  await test.step("waking downloads nothing, and none of it is work that a stop would lose", async () => {
    await task.act("sleep");
    await task.until(({ sandbox }) => sandbox.state === "sleeping");
    const before = await hostsOf(task);
    await task.say("Hello");
    await task.settled();
    await expect.poll(() => task.sh("cat ~/scratch/startup || true")).toMatch(named);
    expect(await hostsOf(task)).toEqual(before);
    await task.act("stop");
    await task.until(({ sandbox }) => sandbox.state === "stopped");
    expect(await noticesOf(task, "warning")).toEqual([]);
  });
});

test("Yarn 1 and a later Yarn each fetch something, and a new version holds from the next turn", {
  tag: "@long",
}, async ({ deskhand }) => {
  const task = await startIn(deskhand, { "package.json": manifest(), "yarn.lock": "# yarn lockfile v1\n" }, "Hello");
  expect(await task.sh(`yarn -v && yarn install >&2 && node ${USES_IS_NUMBER}`)).toMatch(/^1\.22\.\d+\ntrue\n$/);

  await task.sh(
    `rm -r node_modules; : > yarn.lock; echo '${manifest({ packageManager: "yarn@4.9.1" })}' > package.json`,
  );
  await task.say("Hello");
  await task.settled();
  expect(await task.sh(`yarn -v && yarn install >&2 && yarn node ${USES_IS_NUMBER}`)).toMatch(/^4\.9\.1\b.*\ntrue\n$/);
  await expectOnlyRegistries(task);
});

const compiled = {
  "go/go.mod": "module shop\n\ngo 1.22\n",
  "go/main.go":
    'package main\n\n// int one() { return 1; }\nimport "C"\nimport "github.com/google/uuid"\n\nfunc main() { println(uuid.Nil.String(), C.one()) }\n',
  "rust/rust-toolchain.toml": '[toolchain]\nchannel = "1.85"\n',
  "rust/Cargo.toml": '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\nitoa = "1"\n',
  "rust/src/main.rs": 'fn main() { println!("{}", itoa::Buffer::new().format(42)); }\n',
  "maven/pom.xml": `<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
    <properties><maven.compiler.release>17</maven.compiler.release></properties>
    <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies></project>`,
  "maven/src/main/java/Shop.java": "class Shop extends org.junit.Assert {}\n",
  "gradle/build.gradle":
    "plugins { id 'java' }\nrepositories { mavenCentral() }\ndependencies { implementation 'junit:junit:4.13.2' }\n",
  "gradle/src/main/java/Shop.java": "class Shop extends org.junit.Assert {}\n",
};
const builds = {
  go: "cd go && go get github.com/google/uuid@v1.6.0 >&2 && go run . 2>&1",
  rust: "cd rust && cargo run",
  maven: "cd maven && mvn -B -q compile >&2 && ls target/classes",
  gradle: "cd gradle && gradle --no-daemon -q compileJava >&2 && ls build/classes/java/main",
};

test("Go, Cargo, Maven and Gradle each fetch something and build with it", { tag: "@long" }, async ({ deskhand }) => {
  const task = await startIn(deskhand, compiled, "Hello");
  expect(await task.sh("go version; rustc -V; javac -version")).toMatch(/go1\.22\..*\nrustc 1\.85\..*\njavac 17\./);
  expect(await task.sh(builds.go)).toBe("00000000-0000-0000-0000-000000000000 1\n");
  expect(await task.sh(builds.rust)).toBe("42\n");
  expect(await task.sh(builds.maven)).toBe("Shop.class\n");
  expect(await task.sh(builds.gradle)).toBe("Shop.class\n");
  await expectOnlyRegistries(task);
});

/** A server whose user has these files, and which trusts the authority of an empty mirror. */
async function withMirror(
  startServer: (env: Record<string, string>) => Promise<TestServer>,
  settings: (url: string) => Record<string, string>,
) {
  const home = test.info().outputPath("home");
  mkdirSync(home, { recursive: true });
  const mirror = await serveRegistry(home);
  for (const [path, text] of Object.entries(settings(`https://me:SECRET@${mirror.host}`))) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text);
  }
  const { cache } = readSettings(process.env);
  const server = await startServer({ HOME: home, DESKHAND_CACHE: cache, NODE_EXTRA_CA_CERTS: mirror.authorities });
  return { server, mirror };
}

test("Go, Cargo, Maven and Gradle go to the server's mirrors, without its credentials", { tag: "@long" }, async ({
  startServer,
}) => {
  const { server, mirror } = await withMirror(startServer, (url) => ({
    ".config/go/env": `GOPROXY=${url}/go\n`,
    ".cargo/config.toml": `[source.crates-io]\nreplace-with = "corp"\n[source.corp]\nregistry = "sparse+${url}/cargo/"\n`,
    ".m2/settings.xml": `<settings><mirrors><mirror><id>corp</id><url>${url}/maven</url><mirrorOf>*</mirrorOf></mirror></mirrors></settings>`,
  }));
  // Java takes the mirror's address for its own machine's.
  const variables = [{ name: "JAVA_TOOL_OPTIONS", value: "$JAVA_TOOL_OPTIONS -Dhttp.nonProxyHosts=" }];
  const task = await startIn(server, compiled, "Hello", { variables });
  const asked = {
    go: "/go/github.com/google/uuid/",
    rust: "/cargo/config.json",
    maven: "/maven/org/apache/",
    gradle: "/maven/junit/",
  };
  for (const [tool, command] of Object.entries(builds)) {
    mirror.seen.length = 0;
    const said = await task.sh(`(${command}) 2>&1 || true`);
    expect(mirror.seen.join("\n"), said).toContain(asked[tool as keyof typeof asked]);
  }
  expect(await task.sh("env; cat ~/.cargo/config.toml ~/.m2/settings.xml ~/.gradle/init.d/*")).not.toContain("SECRET");
  mirror.close();
});

test("a version that is not to be had is reported with what is used instead", { tag: "@long" }, async ({
  deskhand,
}) => {
  const files = { ".tool-versions": "nodejs 20.99.0\npython pypy3.10\nerlang 27.0\n" };
  const task = await startIn(deskhand, files, "$ node -v > ~/scratch/agent");
  const used = (await task.sh("cat ~/scratch/agent")).trim().slice(1);
  expect(used).toMatch(/^2[02]\./);
  await expect
    .poll(async () => (await noticesOf(task, "warning")).toSorted())
    .toEqual([
      `Node.js 20.99.0, which .tool-versions asks for, is not to be had from conda-forge. Node.js ${used} is used instead.`,
      "Python pypy3.10, which .tool-versions asks for, is not to be had from conda-forge. Python 3.13 is used instead.",
      "erlang 27.0, which .tool-versions asks for, is not a tool that Deskhand installs. Install it in the project's setup script.",
    ]);
});

test("a task goes on with the image's tools when conda-forge's mirror fails", { tag: "@long" }, async ({
  startServer,
}) => {
  const { server, mirror } = await withMirror(startServer, (url) => ({ ".condarc": `channel_alias: ${url}/conda\n` }));
  const task = await startIn(server, { ".nvmrc": "20\n", "go.mod": "go 1.22\n" }, "Hello");
  expect(await task.sh("node -v; go version || echo $?")).toMatch(/^v24\..*\n127\n$/);
  await expect
    .poll(() => noticesOf(task, "warning"))
    .toEqual([
      expect.stringMatching(
        /^Node\.js 20, which \.nvmrc asks for, could not be installed from conda-forge\. Node\.js 24\.\S+ is used instead\./,
      ),
      expect.stringMatching(
        /^Go 1\.22, which go\.mod asks for, could not be installed from conda-forge\. The task goes on without it\. The cause: .*404/,
      ),
    ]);
  expect(mirror.seen.join("\n")).toContain("/conda/conda-forge/");
  mirror.close();
});

for (const { name, label } of agents.filter((agent) => agent.name !== "custom")) {
  test(`${label} works in a project whose Node.js is too old for it`, { tag: "@long" }, async ({ deskhand }) => {
    const task = await startIn(deskhand, { ".nvmrc": "14\n" }, "$ node -v > ~/scratch/agent", { agent: name });
    expect(await task.sh("cat ~/scratch/agent")).toMatch(/^v14\./);
  });
}
