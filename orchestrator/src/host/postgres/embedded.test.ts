import { cp, mkdir, mkdtemp, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { readSettings } from "../../base/settings/settings.ts";
import { startEmbeddedPostgres } from "./embedded.ts";
import { ensureServer, serverPid, stopServer } from "./server.ts";
import { createTestDatabase } from "./testing/database.ts";

const { cache } = readSettings(process.env);

async function newHome(name: string) {
  const parent = await mkdtemp(join(tmpdir(), "deskhand-postgres-"));
  const home = join(parent, name);
  onTestFinished(async () => {
    await stopServer(home);
    await rm(parent, { recursive: true, force: true });
  });
  return { parent, home, options: { home, cache, durable: false } };
}

async function query(config: pg.PoolConfig, sql: string) {
  const client = new pg.Client(config).on("error", () => {});
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

test("data in a closed folder with a long, odd name survives a kill, an adoption and a stale pid", async () => {
  const { parent, home, options } = await newHome(`my data's "é" $HOME/${"long".repeat(50)}`);
  const config = await ensureServer(options);
  await query(config, "create table notes as select 'kept' as text");
  const orphan = serverPid(home);

  const postgres = await startEmbeddedPostgres(options);
  expect(serverPid(home)).toBe(orphan);
  expect(await query(postgres.config, "show listen_addresses")).toEqual([{ listen_addresses: "" }]);
  expect((await stat(parent)).mode & 0o777).toBe(0o700);

  process.kill(Number(orphan), "SIGKILL");
  await expect.poll(() => serverPid(home) ?? orphan).not.toBe(orphan);
  await expect.poll(() => query(config, "table notes")).toEqual([{ text: "kept" }]);

  const latecomer = await startEmbeddedPostgres(options);
  await latecomer.stop();
  expect(serverPid(home)).toBeDefined();
  await postgres.stop();
  expect(serverPid(home)).toBeUndefined();

  await writeFile(join(home, "postgres", "postmaster.pid"), `${process.pid}\n`);
  expect(await query(await ensureServer(options), "table notes")).toEqual([{ text: "kept" }]);
});

test("a copy of a running installation gets its own server, and leaves the original's alone", async () => {
  const [original, copy] = [await newHome("original"), await newHome("copy")];
  const config = await ensureServer(original.options);
  await query(config, "create table notes as select 'copied' as text");
  await query(config, "checkpoint");
  await cp(original.home, copy.home, { recursive: true });

  const postgres = await startEmbeddedPostgres(copy.options);
  expect(await query(postgres.config, "delete from notes returning text")).toEqual([{ text: "copied" }]);
  await postgres.stop();
  expect(await query(config, "table notes")).toEqual([{ text: "copied" }]);
});

test("a data folder of another major version is refused and left alone", async () => {
  const { home, options } = await newHome("home");
  await mkdir(join(home, "postgres"), { recursive: true });
  await writeFile(join(home, "postgres", "PG_VERSION"), "12\n");
  await expect(startEmbeddedPostgres(options)).rejects.toThrow("was made by Postgres 12");
  expect((await stat(join(home, "postgres", "PG_VERSION"))).size).toBe(3);
});

test("each test database is migrated and separate", async () => {
  const [one, other] = await Promise.all([createTestDatabase(), createTestDatabase()]);
  await one.pool.query("create table only_here ()");
  await expect(other.pool.query("table only_here")).rejects.toThrow("does not exist");
  expect((await other.pool.query("table drizzle.__drizzle_migrations")).rowCount).toBeGreaterThan(0);
  await Promise.all([one.close(), other.close()]);
});
