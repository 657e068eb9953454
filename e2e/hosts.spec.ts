import { readFileSync } from "node:fs";
import { join } from "node:path";
import { mountCaselessDisk } from "./testing/caseless-disk.ts";
import { ensurePackage } from "./testing/conda.ts";
import { expect, test } from "./testing/fixtures.ts";
import { startPgBouncer } from "./testing/pgbouncer.ts";
import { startTlsPostgres } from "./testing/tls-postgres.ts";

test("a Postgres behind TLS with a private authority starts, backs up and restores @long", async ({ startServer }) => {
  const postgres = await startTlsPostgres();
  try {
    const original = await startServer({ DATABASE_URL: postgres.url("first", "sslmode=require") });
    await original.addProject();
    const projects = await original.json("project", "list");
    const file = join(original.folder, "backup.tar.gz");
    await original.json("backup", file);

    const verified = postgres.url("second", `sslmode=verify-full&sslrootcert=${postgres.authorityFile}`);
    const env = { DESKHAND_HOME: join(original.folder, "copy"), DATABASE_URL: verified };
    expect(await original.cli(["restore", file], { env })).toMatchObject({ code: 0 });
    const copy = await startServer(env);
    expect(await copy.json("project", "list")).toMatchObject([{ id: projects[0].id }]);

    await test.step("doctor names what is wrong with an address", async () => {
      const found = async (DATABASE_URL: string) => {
        const { stdout } = await original.cli(["doctor", "--json"], {
          env: { DATABASE_URL, DOCKER_HOST: "unix:///no/engine" },
        });
        return JSON.parse(stdout).checks.find(({ name }: { name: string }) => name === "database");
      };
      expect(await found(verified)).toMatchObject({ ok: true, detail: expect.stringContaining("over TLS") });
      expect((await found(postgres.url("first", "sslmode=verify-full"))).detail).toContain("certificate");
      expect((await found(postgres.url("theirs", "sslmode=require"))).remedy).toContain('owner to "tenant"');
    });
    await Promise.all([original.stop(), copy.stop()]);
  } finally {
    await postgres.stop();
  }
});

test("PgBouncer in session mode serves a task and a backup, and in transaction mode is refused @long", async ({
  startServer,
}) => {
  const postgres = await startTlsPostgres();
  const pooler = await startPgBouncer(postgres.port);
  try {
    const server = await startServer({ DATABASE_URL: pooler.url("session") });
    const task = await server.startTask("$ echo pooled > note.txt && git add -A && git commit -m Note");
    expect(await task.settled()).toMatchObject({ stage: "code_review" });
    await server.json("backup", join(server.folder, "backup.tar.gz"));
    await server.removeSandboxes();

    for (const command of ["serve", "doctor"]) {
      const { code, stdout, stderr } = await server.cli([command], {
        env: { DATABASE_URL: pooler.url("transaction") },
      });
      expect({ code, said: stdout + stderr }).toEqual({
        code: 1,
        said: expect.stringContaining("in transaction mode"),
      });
    }
  } finally {
    await pooler.stop();
    await postgres.stop();
  }
});

test("on a disk that ignores case, branches that differ only in case stay apart @long", async ({ startServer }) => {
  const PATH = `${await ensurePackage("git", "2.56")}:${process.env.PATH}`;
  const server = await startServer({ PATH });
  await server.stop();
  const unmount = await mountCaselessDisk(join(server.home, "mirrors"));
  try {
    await server.start();
    const upstream = server.upstream();
    const project = await server.addProject({ upstream });
    const tips = ["Fix", "fix"].map((branch) => upstream.commit(branch, { branch }));
    const task = await server.startTask(
      "$ git rev-parse origin/Fix origin/fix > tips && git add -A && git commit -m Tips",
      { project },
    );
    await task.settled();
    await server.json("task", "merge", task.id);
    expect(upstream.read("main", "tips")).toBe(`${tips.join("\n")}\n`);
  } finally {
    await server.removeSandboxes();
    await unmount();
  }
});

test("doctor tries a sandbox's limits, and an installation keeps to its engine @long", async ({ startServer }) => {
  const server = await startServer();
  const report = join(server.folder, "report.txt");
  expect(await server.cli(["doctor", "--report", report])).toMatchObject({ code: 0 });
  expect(readFileSync(report, "utf8")).toMatch(/ok +limits: A container ran.*\nok +engine disk: .* \d+\.\d GB free/);

  await server.stop();
  const cluster = { DESKHAND_RUNTIME: "kubernetes", DESKHAND_KUBE_IMAGE: "none", KUBECONFIG: "/no/cluster" };
  expect((await server.cli(["serve"], { env: cluster })).stderr).toMatch(/sandboxes are in the Docker.*forget-engine/);
  expect((await server.cli(["forget-engine"])).stderr).toMatch(/leave behind.*--yes/);
  await server.json("forget-engine", "--yes");
  expect((await server.cli(["serve"], { env: cluster })).stderr).not.toContain("forget-engine");
});
