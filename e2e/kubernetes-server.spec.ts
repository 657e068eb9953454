import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Task } from "@deskhand/protocol";
import { expect } from "@playwright/test";
import { readSettings } from "../orchestrator/src/base/settings/settings.ts";
import type { Diagnosis } from "../orchestrator/src/host/doctor/doctor.ts";
import { ensurePostgresPrograms } from "../orchestrator/src/host/postgres/programs.ts";
import { connect } from "../orchestrator/src/host/runtime/docker/client.ts";
import { IMAGES, startCluster, type TestCluster } from "../orchestrator/src/host/runtime/testing/cluster/cluster.ts";
import { NODE_ADDRESS } from "../orchestrator/src/host/runtime/testing/cluster/config.ts";
import { copyImage } from "../orchestrator/src/host/runtime/testing/cluster/images.ts";
import { makeVolume, STORAGE_CLASS } from "../orchestrator/src/host/runtime/testing/cluster/volumes.ts";
import { prepare } from "../orchestrator/src/host/setup/prepare.ts";
import { sh } from "./testing/command.ts";
import { commandsIn } from "./testing/manual.ts";
import { prepareServerBuild } from "./testing/server-image.ts";
import { startTlsPostgres } from "./testing/tls-postgres.ts";
import { test } from "./testing/undoing.ts";

const manual = (heading: string) => commandsIn("kubernetes.md", heading);

/** A default storage class with two volumes. Pods here cannot download `pg_dump`, so each has that and nothing else. */
async function offerServerVolumes(cluster: TestCluster, postgres: string): Promise<void> {
  const metadata = { name: "server", annotations: { "storageclass.kubernetes.io/is-default-class": "true" } };
  const provisioner = "kubernetes.io/no-provisioner";
  await cluster.create({ apiVersion: "storage.k8s.io/v1", kind: "StorageClass", metadata, provisioner });
  for (const name of ["first", "second"]) {
    await cluster.create(await makeVolume(cluster.layout.folder, name, "server"));
    const seed = `mkdir -p cache/programs; cp -a '${postgres}' cache/programs; chown -R 1000 cache`;
    await sh(join(cluster.layout.folder, "volumes", name), seed);
  }
}

function edit(file: string, changes: Record<string, string>): void {
  const change = (text: string, [from, to]: [string, string]) => text.replace(from, to);
  writeFileSync(file, Object.entries(changes).reduce(change, readFileSync(file, "utf8")));
}

test("by the manual's commands, the server runs as a pod, and is restored onto new storage @long", async ({
  later,
  page,
}) => {
  test.setTimeout(3_600_000);
  const settings = { ...readSettings(process.env), report() {} };
  const { engine, image, release } = await prepare(settings);
  later(release);
  const folder = mkdtempSync(join(tmpdir(), "deskhand-pod-"));
  later(() => rmSync(folder, { recursive: true }));
  const env = { DOCKER_HOST: engine.host, DOCKER_BUILDKIT: "0", NAME: `deskhand-test-${randomInt(1e9)}` } as const;
  const programs = await ensurePostgresPrograms(settings.cache, settings.report);
  const { checkout, args } = await prepareServerBuild({ folder, env, image, postgres: programs }, later);
  const repository = `deskhand.test/${env.NAME}`;
  const options = Object.entries(args).map(([name, value]) => `--build-arg ${name}=${value}`);
  await sh(checkout, `docker build --network host ${options.join(" ")} -f deploy/Dockerfile -t ${repository}:1 .`, env);
  later(() => sh(folder, `docker rmi ${repository}:1`, env));

  const postgres = await startTlsPostgres(NODE_ADDRESS);
  later(postgres.stop);
  const cluster = await startCluster(settings);
  later(cluster.close);
  later(await copyImage(cluster.layout, (await connect(engine)).patient, `${repository}:1`));
  await cluster.offerPostgres(postgres.port);
  await offerServerVolumes(cluster, programs);
  await cluster.kubectl("taint", "node", "node", "dedicated=deskhand:NoSchedule");

  const run = (commands: string, database = "first") => {
    const url = new URL(postgres.url(database, "sslmode=verify-full&sslrootcert=/etc/deskhand/postgres-authority.pem"));
    url.host = `${NODE_ADDRESS}:5432`;
    return sh(checkout, commands, { ...cluster.adminEnv, DATABASE_URL: url.href });
  };
  const inside = (command: string) => run(`kubectl -n deskhand exec deploy/deskhand -- ${command}`);
  const deskhand = async (command: string) => JSON.parse(await inside(`deskhand ${command} --json`));
  later(async () => {
    if (test.info().status === "passed") return;
    console.log(await run("kubectl describe pods -A; kubectl -n deskhand logs deploy/deskhand || true"));
    console.log(await cluster.logs());
  });

  await run(manual("Install")(1));
  const mine = join(checkout, "deploy/mine");
  copyFileSync(postgres.authorityFile, join(mine, "postgres-authority.pem"));
  edit(join(mine, "kustomization.yaml"), {
    "registry.example.com/deskhand-desktop:1": `${IMAGES.desktop}\n      - DESKHAND_KUBE_STORAGE_CLASS=${STORAGE_CLASS}`,
    "registry.example.com/deskhand": repository,
    "literals:": "literals:\n      - DESKHAND_SPARES=0",
  });
  const amd64 = process.arch === "x64" ? "amd64" : process.arch;
  for (const file of ["server.yaml", "sandbox-pod.yaml"]) edit(join(mine, file), { amd64 });
  const printed = await run(manual("Install")(2));

  await test.step("doctor", async () => {
    const { checks }: Diagnosis = await deskhand("doctor");
    expect(checks.find(({ name }) => name === "database")?.detail).toContain("over TLS");
    expect(checks).toContainEqual(expect.objectContaining({ name: "pod", ok: true }));
  });

  const demo: Task = await deskhand("demo");
  expect(demo).toMatchObject({ stage: "code_review", sandbox: { restarts: 0 } });

  await test.step("the link signs in, through a forwarded port", async () => {
    const words = ["-n", "deskhand", "port-forward", "service/deskhand", ":4780"];
    const forward = spawn("kubectl", words, { env: cluster.adminEnv, stdio: ["ignore", "pipe", "inherit"] });
    later(() => forward.kill());
    const port = /:(\d+) ->/.exec(String(await once(forward.stdout, "data")))?.[1];
    const link = /http:\/\/127\.0\.0\.1:4780\/sign-in\S+/.exec(printed)?.[0] ?? printed;
    await page.goto(link.replace("4780", `${port}`));
    await page.goto(`http://127.0.0.1:${port}/tasks/${demo.id}`);
    await expect(page.getByText("The test passes now").first()).toBeVisible();
    await page.close();
    forward.kill();
  });

  await test.step("a new pod of the server takes the running sandbox up again", async () => {
    await run(
      "kubectl -n deskhand rollout restart deploy/deskhand; kubectl -n deskhand rollout status deploy/deskhand",
    );
    await deskhand(`task say ${demo.id} '$ echo draft > ~/notes.txt'`);
    expect((await deskhand(`task wait ${demo.id}`)).sandbox).toMatchObject({
      state: "running",
      runtimeId: demo.sandbox.runtimeId,
      restarts: 0,
    });
  });

  await test.step("back up, remove, and restore onto a new volume and database", async () => {
    const volume = () => run("kubectl -n deskhand get pvc/deskhand-data --output jsonpath={.spec.volumeName}");
    const before = await volume();
    await run(manual("Back up and restore")(0));
    expect(statSync(join(cluster.layout.folder, "deskhand.tar.gz")).mode & 0o777).toBe(0o600);
    await run(manual("Remove an installation")(0));
    await expect.poll(() => run("kubectl get pods,pvc --all-namespaces --output name")).toBe("");
    await run(manual("Back up and restore")(1), "second");
    expect(await volume()).not.toBe(before);
  });

  await test.step("the restored task has its work, and the demo ends in a merge", async () => {
    await deskhand(`task resume ${demo.id}`);
    expect(await deskhand(`task wait ${demo.id}`)).toMatchObject({ sandbox: { state: "running" } });
    expect(await inside(`deskhand task exec ${demo.id} -- cat /home/agent/notes.txt`)).toBe("draft");
    expect(await inside(`deskhand task diff ${demo.id}`)).toContain("+  const spareCents");
    expect(await deskhand(`task merge ${demo.id}`)).toMatchObject({ stage: "done" });
    await expect.poll(() => cluster.kubectl("get", "pods,pvc", "--output", "name")).toBe("");
  });
});
