import { randomInt } from "node:crypto";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { expect } from "@playwright/test";
import { readSettings } from "../orchestrator/src/base/settings/settings.ts";
import { ensurePostgresPrograms } from "../orchestrator/src/host/postgres/programs.ts";
import { ensureCondaPrograms } from "../orchestrator/src/host/programs/conda.ts";
import { createDockerRuntime } from "../orchestrator/src/host/runtime/docker/docker-runtime.ts";
import { prepare } from "../orchestrator/src/host/setup/prepare.ts";
import { sh } from "./testing/command.ts";
import { commandsIn } from "./testing/manual.ts";
import { prepareServerBuild } from "./testing/server-image.ts";
import { test } from "./testing/undoing.ts";

test("the manual's Compose commands run the demo, upgrade, and go back to a backup @long", async ({ later }) => {
  test.setTimeout(1_800_000);
  const settings = { ...readSettings(process.env), report() {} };
  const { engine, image, profile, release } = await prepare(settings);
  later(release);
  const folder = mkdtempSync(join(tmpdir(), "deskhand-compose-"));
  later(() => rmSync(folder, { recursive: true }));
  const port = randomInt(25_000, 30_000);
  const NAME = `deskhand-test-${port}`;
  const env = { DOCKER_HOST: engine.host, DOCKER_BUILDKIT: "0", NAME } as const;
  const postgres = await ensurePostgresPrograms(settings.cache, settings.report);
  const { checkout, args } = await prepareServerBuild({ folder, env, image, postgres }, later);

  const run = (line: string) => sh(checkout, line, { ...env, HOME: folder, COMPOSE_PROJECT_NAME: NAME });
  const programs = await ensureCondaPrograms(settings.cache, "docker-compose", ["docker-compose"]);
  const plugin = await sh(programs, 'find "$PWD" -type f -name docker-compose | sed -n 1p');
  await run(`mkdir -p ~/.docker/cli-plugins; ln -s '${plugin}' ~/.docker/cli-plugins/`);
  await run("git clone --quiet --bare . ~/origin; git remote add origin ~/origin; git push --quiet -u origin main");
  const services = {
    secrets: { image: `${NAME}-postgres` },
    postgres: { image: `${NAME}-postgres` },
    orchestrator: {
      image: `${NAME}-server`,
      build: { network: "host", args },
      // A backup would download these, and the test engine has no network.
      volumes: [`${postgres}:/cache/programs/${basename(postgres)}:ro`],
    },
  };
  writeFileSync(join(checkout, "docker-compose.override.yml"), JSON.stringify({ services }));
  const socket = engine.host.replace("unix://", "");
  const variables = { DESKHAND_DOCKER_SOCKET: socket, DESKHAND_PORT: port, DESKHAND_SPARES: 0 };
  const lines = Object.entries(variables).map(([name, value]) => `${name}=${value}\n`);
  writeFileSync(join(checkout, ".env"), lines.join(""));

  const inside = (command: string) => run(`docker compose exec orchestrator ${command}`);
  const deskhand = async (command: string) => JSON.parse(await inside(`deskhand ${command} --json`));
  /** Whatever state the test ends in, the installation that has sandboxes then is the one in the volume. */
  later(async () => {
    if (test.info().status !== "passed") console.log(await run("docker compose logs --tail 40"));
    const installationId = await inside("cat /data/installation-id").finally(() =>
      run("docker compose down --volumes"),
    );
    const runtime = createDockerRuntime({ engine, installationId, image, profile });
    for (const { id } of await runtime.list()) await runtime.remove(id);
  });

  const printed = await run(commandsIn("deployment.md", "Docker Compose")(0));
  const [task] = await deskhand("task list");
  const hasTheFix = async () => expect(await inside(`deskhand task diff ${task.id}`)).toContain("+  const spareCents");
  await hasTheFix();
  expect(await run("docker ps --quiet --no-trunc")).toContain(task.sandbox.runtimeId);
  for (const text of [printed, await run("docker compose logs orchestrator")]) {
    const link = /http:\S+sign-in\S+/.exec(text)?.[0];
    expect(link).toContain(`http://localhost:${port}/`);
    const reply = await run(`docker run --rm --network host "$NAME-node" curl -sS --include '${link}'`);
    expect(reply).toMatch(/set-cookie: deskhand/i);
  }
  expect(await deskhand("doctor")).toMatchObject({ ok: true });

  const upgrading = commandsIn("deployment.md", "Upgrading");
  await test.step("an upgrade and new containers keep the data and the sandbox", async () => {
    await run(upgrading(0));
    expect(statSync(join(folder, "deskhand.tar.gz")).mode & 0o777).toBe(0o600);
    await run("docker compose down; docker compose up --detach --wait");
    expect(await deskhand(`task wait ${task.id}`)).toMatchObject({
      stage: "code_review",
      sandbox: { state: "running", runtimeId: task.sandbox.runtimeId },
    });
  });

  await test.step("going back to the backup", async () => {
    await run(upgrading(1));
    expect(await run("docker ps --all --quiet --no-trunc")).not.toContain(task.sandbox.runtimeId);
    await deskhand(`task resume ${task.id}`);
    expect(await deskhand(`task wait ${task.id}`)).toMatchObject({ sandbox: { state: "running" } });
    await hasTheFix();
  });
});
