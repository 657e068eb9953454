import { randomInt } from "node:crypto";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { readSettings } from "../orchestrator/src/base/settings/settings.ts";
import { ensurePostgresPrograms } from "../orchestrator/src/host/postgres/programs.ts";
import { ensureCondaPrograms } from "../orchestrator/src/host/programs/conda.ts";
import { createDockerRuntime } from "../orchestrator/src/host/runtime/docker/docker-runtime.ts";
import { prepare } from "../orchestrator/src/host/setup/prepare.ts";
import { CHECKOUT, copyCheckout, sh } from "./testing/command.ts";
import { buildStandIns, serveRegistries } from "./testing/compose-images.ts";
import { expect, test } from "./testing/fixtures.ts";

test("the compose file runs the demo, keeps its data when its containers are replaced, and goes back to a backup @long", async () => {
  test.setTimeout(1_500_000);
  const settings = { ...readSettings(process.env), report() {} };
  const { engine, image, profile, release } = await prepare(settings);
  const programs = await ensureCondaPrograms(settings.cache, "docker-compose", ["docker-compose"]);
  const folder = mkdtempSync(join(tmpdir(), "deskhand-compose-"));
  const checkout = join(folder, "checkout");
  const [relayPort, port] = [randomInt(20_000, 25_000), randomInt(25_000, 30_000)];
  const NAME = `deskhand-test-${port}`;
  const env = { DOCKER_HOST: engine.host, DOCKER_BUILDKIT: "0", NAME, IMAGE: image, FOLDER: folder };
  const run = (line: string) => sh(checkout, line, env);
  const program = await sh(programs, 'find "$PWD" -type f -name docker-compose | sed -n 1p');
  const compose = (args: string) => run(`'${program}' --project-name "$NAME" ${args}`);
  const deskhand = async (args: string) => JSON.parse(await compose(`exec -T orchestrator deskhand ${args} --json`));
  const installations: string[] = [];
  async function up(options = ""): Promise<void> {
    await compose(`up ${options} --detach --wait`);
    installations.push(await compose("exec -T orchestrator cat /data/installation-id"));
  }
  let closeProxy = () => {};

  await copyCheckout(checkout);
  try {
    cpSync(join(CHECKOUT, ".turbo"), join(checkout, ".turbo"), { recursive: true });
    const postgres = await ensurePostgresPrograms(settings.cache, settings.report);
    const hosts = await buildStandIns(join(folder, "stand-ins"), env, image, postgres);
    closeProxy = await serveRegistries(join(folder, "proxy"), hosts);
    const onEngineHost = 'docker run --rm --network host --volume "$FOLDER:/folder"';
    const relay = `socat TCP-LISTEN:${relayPort},bind=127.0.0.1,fork,backlog=128 UNIX-CONNECT:/folder/proxy`;
    await run(`${onEngineHost} --detach --name "$NAME-relay" "$NAME-node" ${relay}`);

    const proxy = `http://127.0.0.1:${relayPort}`;
    const args = { NODE_IMAGE: `${NAME}-node`, http_proxy: proxy, https_proxy: proxy };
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

    await up("--build");
    const task = await deskhand("demo");
    expect(await compose(`exec -T orchestrator deskhand task diff ${task.id}`)).toContain("+  const spareCents");
    expect(await run("docker ps --quiet --no-trunc")).toContain(task.sandbox.runtimeId);
    const link = /http:\S+sign-in\S+/.exec(await compose("logs orchestrator"))?.[0];
    expect(link).toContain(`http://localhost:${port}/`);
    expect(await run(`${onEngineHost} "$NAME-node" curl -sS --include '${link}'`)).toMatch(/set-cookie: deskhand/i);

    await compose("down");
    await compose("up --detach --wait");
    expect(await deskhand(`task wait ${task.id}`)).toMatchObject({
      stage: "code_review",
      sandbox: { state: "running", runtimeId: task.sandbox.runtimeId },
    });

    await compose("exec -T orchestrator deskhand backup /cache/backup.tar.gz");
    await compose('cp orchestrator:/cache/backup.tar.gz "$FOLDER/deskhand.tar.gz"');
    await compose("stop orchestrator");
    await compose("run -T --rm orchestrator deskhand uninstall --yes");
    expect(await run("docker ps --all --quiet --no-trunc")).not.toContain(task.sandbox.runtimeId);
    await compose("down --volumes");
    await compose(
      'run -T --build --rm --volume "$FOLDER/deskhand.tar.gz:/backup" orchestrator deskhand restore /backup',
    );
    await up();
    await deskhand(`task resume ${task.id}`);
    expect(await deskhand(`task wait ${task.id}`)).toMatchObject({ sandbox: { state: "running" } });
    expect(await compose(`exec -T orchestrator deskhand task diff ${task.id}`)).toContain("+  const spareCents");
  } catch (error) {
    console.log(await compose("logs --tail 40").catch(String));
    throw error;
  } finally {
    closeProxy();
    await compose("down --volumes").catch(console.log);
    for (const installationId of installations) {
      const runtime = createDockerRuntime({ engine, installationId, image, profile });
      for (const { id } of await runtime.list()) await runtime.remove(id);
    }
    await run('docker rm --force "$NAME-relay"; docker rmi "$NAME"-{server,postgres,node}').catch(console.log);
    await release();
    rmSync(folder, { recursive: true });
  }
});
