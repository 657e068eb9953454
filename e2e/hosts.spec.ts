import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./testing/fixtures.ts";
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
