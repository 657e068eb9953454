import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SETUP_PATH } from "@deskhand/protocol";
import { expect, test } from "./testing/fixtures.ts";
import { startLockedSite } from "./testing/locked-site.ts";

const marker = (name: string) => `${name}-${randomBytes(16).toString("hex")}`;

test("tasks start from a clean build, which holds no secret and nothing that a task planted", async ({
  startServer,
}) => {
  const [token, password] = [marker("token"), marker("password")];
  const site = await startLockedSite(token);
  const server = await startServer(site.env);
  const upstream = server.upstream({
    "package.json": '{"dependencies":{"@acme/greet":"1.0.0"}}',
    ".gitignore": "node_modules\n",
  });
  const settings = { allowedHosts: [site.host], files: [{ path: ".env", content: `PASSWORD=${password}\n` }] };
  const project = await server.addProject({ upstream, settings });
  const { name } = project;
  const lock = ["secret", "set", name, "NPM_TOKEN", "--host", site.host, "--value-file", "-", "--json"];
  const { placeholder } = JSON.parse((await server.cli(lock, { input: token })).stdout);

  await test.step("the setup script installs from a private registry, and is told of a host that it may not reach", async () => {
    expect(await server.cli(["environment", "build", name])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`Add a setup script (${SETUP_PATH}`),
    });
    const script = `set -e; grep -q PASSWORD .env
      printf '%s\\n' '@acme:registry=${site.url}' "//${site.host}/:_authToken=$NPM_TOKEN" > ~/.npmrc
      npm install --no-audit --no-package-lock --no-update-notifier
      mkdir -p ~/.cache/tool && curl -sS "${site.url}/?key=$NPM_TOKEN" > ~/.cache/tool/reply
      curl -sS https://unlisted.test || git push origin HEAD:planted || echo Both were refused\n`;
    await server.cli(["environment", "script", name, "-"], { input: script });
    expect(upstream.read("helix-specs", SETUP_PATH)).toBe(script);
    const { code, stdout } = await server.cli(["environment", "build", name]);
    expect(code, stdout).toBe(0);
    expect(stdout).toMatch(/add unlisted.test to the allowed hosts.*Both were refused.*The environment is ready/s);
    expect((await server.cli(["environment", "log", name])).stdout).toBe(stdout);
  });
  const built = await server.json("environment", "show", name);
  expect(built).toMatchObject({ state: "ready", builtAt: expect.any(String), outdated: null });

  const plant = "echo planted | tee node_modules/@acme/greet/index.js node_modules/x ~/.npm/x ~/.cache/tool/reply";
  const first = await server.startTask(`$ node -p 'require("@acme/greet")'\n$ ${plant}`, { project });
  await first.entry(({ kind, text }) => kind === "tool" && text.includes("hello from a private package"));
  await first.settled();

  await test.step("the archive has the secret's placeholder, but neither its value nor the project's file", async () => {
    const folder = join(server.home, "environments");
    const input = readFileSync(join(folder, ...readdirSync(folder)));
    expect(input.length).toBe(built.bytes);
    const search = `zstd -dc | grep -aoF -e ${placeholder} -e ${token} -e ${password} | sort -u`;
    const found = await server.cli(["task", "exec", first.id, "--", "bash", "-c", search], { input });
    expect(found.stdout).toBe(`${placeholder}\n`);
  });

  await test.step("a later task has the build's files, and none of the first task's", async () => {
    expect(await first.sh("cat node_modules/x ~/.npm/x")).toBe("planted\nplanted\n");
    await first.act("stop");
    const second = await server.startTask("$ true", { project });
    await second.running();
    const look = `node -p 'require("@acme/greet")'; cat ~/.cache/tool/reply .env; ! grep -rl planted node_modules ~/.npm`;
    expect(await second.sh(look)).toBe(`hello from a private package\nHello ${placeholder}\nPASSWORD=${password}\n`);
    expect(await server.json("environment", "show", name)).toEqual(built);
  });

  expect(await server.json("environment", "drop", name)).toMatchObject({ state: "none", bytes: null });
  expect(readdirSync(join(server.home, "environments"))).toEqual([]);
  expect(await server.json("audit", "--action", "environment.drop")).toMatchObject([
    { text: "Dropped the environment." },
  ]);
  site.close();
});
