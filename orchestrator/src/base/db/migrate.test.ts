import { readMigrationFiles } from "drizzle-orm/migrator";
import { expect, onTestFinished, test } from "vitest";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { assets } from "../assets.ts";
import { migrate } from "./migrate.ts";

test("a database that a newer release has migrated is refused, and left as it is", async () => {
  const { pool, close } = await createTestDatabase();
  onTestFinished(close);
  await migrate(pool);
  await pool.query(`insert into drizzle.__drizzle_migrations (hash, created_at)
    select 'next', max(created_at) + 1 from drizzle.__drizzle_migrations`);
  const applied = async () => (await pool.query("select * from drizzle.__drizzle_migrations order by id")).rows;
  const before = await applied();
  await expect(migrate(pool)).rejects.toThrow("last used by a newer Deskhand. Upgrade Deskhand, or restore a backup");
  expect(await applied()).toEqual(before);
});

test("tasks that had started before they could pin their repositories get their pins", async () => {
  const { pool, close } = await createTestDatabase();
  onTestFinished(close);
  const migrations = readMigrationFiles({ migrationsFolder: assets.migrations }).map(({ sql }) => sql.join("\n"));
  const pinning = migrations.findIndex((sql) => sql.includes('CREATE TABLE "task_repositories"'));
  await pool.query("drop schema public cascade; create schema public");
  for (const sql of migrations.slice(0, pinning)) await pool.query(sql);
  await pool.query(`
    insert into projects (id, name) values ('p', 'shop');
    insert into repositories (id, project_id, name, url, base_branch, is_primary)
      values ('app', 'p', 'app', '/app', 'main', true), ('lib', 'p', 'lib', '/lib', 'trunk', false);
    insert into tasks (id, project_id, number, title, skip_plan, trial, stage, cancelled_from) values
      ('trial', 'p', 0, '', true, true, 'implementing', null),
      ('backlog', 'p', 1, '', true, false, 'backlog', null),
      ('never begun', 'p', 2, '', true, false, 'cancelled', 'backlog'),
      ('cancelled', 'p', 3, '', true, false, 'cancelled', 'planning'),
      ('in review', 'p', 4, '', true, false, 'code_review', null),
      ('planned in lib', 'p', 5, '', false, false, 'done', null);
    insert into branches (task_id, repository_id, name) values ('planned in lib', 'lib', 'helix-specs')`);
  for (const sql of migrations.slice(pinning)) await pool.query(sql);

  const { rows } = await pool.query(`select task_id, string_agg(repository_id || ' ' || base_branch ||
    case when is_primary then ' primary' else '' end, ', ' order by repository_id) as pins
    from task_repositories group by task_id order by task_id`);
  expect(rows).toEqual([
    { task_id: "cancelled", pins: "app main primary, lib trunk" },
    { task_id: "in review", pins: "app main primary, lib trunk" },
    { task_id: "planned in lib", pins: "app main, lib trunk primary" },
  ]);
});
