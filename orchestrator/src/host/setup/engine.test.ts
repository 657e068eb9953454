import { createHash } from "node:crypto";
import { mkdir, mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { readSettings } from "../../base/settings/settings.ts";
import { runDoctor } from "../doctor/doctor.ts";
import { ensureEngine, findEngine } from "./engine.ts";
import { chosenEngine } from "./engine-address.ts";
import { forgetEngine, refuseAnotherEngine, rememberEngine } from "./engine-memory.ts";
import { privateEngineIn } from "./engine-private.ts";

let folder: string;
beforeEach(async () => {
  folder = await mkdtemp(join(tmpdir(), "deskhand-engine-"));
});
afterEach(() => rm(folder, { recursive: true }));

test("DOCKER_HOST comes before the current context, and a missing context is named", async () => {
  const env = { DOCKER_CONFIG: folder };
  expect(chosenEngine(undefined, env)).toBeUndefined();

  const meta = join(folder, "contexts", "meta", createHash("sha256").update("desktop").digest("hex"));
  await mkdir(meta, { recursive: true });
  await writeFile(join(meta, "meta.json"), JSON.stringify({ Endpoints: { docker: { Host: "unix:///desktop" } } }));
  await writeFile(join(folder, "config.json"), JSON.stringify({ currentContext: "desktop" }));
  expect(chosenEngine(undefined, env)?.host).toBe("unix:///desktop");
  expect(chosenEngine("unix:///other", env)?.host).toBe("unix:///other");
  expect(chosenEngine(undefined, { ...env, DOCKER_CONTEXT: "default" })).toBeUndefined();
  expect(() => chosenEngine(undefined, { ...env, DOCKER_CONTEXT: "gone" })).toThrow('no Docker context "gone"');
});

test("a DOCKER_HOST that cannot be used is one clear error, and no other engine is started", async () => {
  const ensure = (dockerHost: string) => ensureEngine({ cache: folder, dockerHost, report: () => {} });
  await expect(ensure(`unix://${folder}/none.sock`)).rejects.toThrow(/does not answer.*change DOCKER_HOST/);
  await expect(ensure("ssh://someone@build.invalid")).rejects.toThrow("Forward its socket");
  await expect(ensure("what://")).rejects.toThrow("unix:///path or tcp://host:port");
  expect(await readdir(folder)).toEqual([]);
});

test("the doctor gives a remedy for everything that is missing, and changes nothing", async () => {
  const host = `unix://${folder}/none.sock`;
  const env = { DESKHAND_HOME: join(folder, "home"), DESKHAND_CACHE: join(folder, "cache"), DESKHAND_PORT: "0" };
  const { ok, engine, checks } = await runDoctor(readSettings({ ...env, DOCKER_HOST: host }));
  const failed = checks.filter((check) => !check.ok);
  expect({ ok, engine }).toEqual({ ok: false, engine: { host } });
  expect(failed.map((check) => check.name)).toEqual(expect.arrayContaining(["engine", "database"]));
  expect(failed.filter((check) => !check.remedy)).toEqual([]);
  expect(await readdir(folder)).toEqual([]);
});

test("an installation keeps to the engine that it remembers, until it is told to forget it", async () => {
  const options = { cache: folder, home: folder };
  const own = privateEngineIn(folder).host;
  await rememberEngine(folder, { runtime: "docker", place: `unix://${folder}/stopped.sock` });
  await expect(findEngine(options)).rejects.toThrow(/stopped.sock does not answer.*Start it.*forget-engine/);
  await expect(findEngine({ ...options, dockerHost: own })).rejects.toThrow(/sandboxes are in .*stopped.sock/);

  await rememberEngine(folder, { runtime: "kubernetes", place: "sandboxes" });
  await expect(findEngine({ ...options, dockerHost: own })).rejects.toThrow("the Kubernetes namespace sandboxes");
  await forgetEngine(folder);
  expect(await findEngine({ ...options, dockerHost: own })).toEqual({ host: own, isPrivate: true });

  await rememberEngine(folder, { runtime: "docker", place: own });
  expect(await findEngine(options)).toEqual({ host: own, isPrivate: true });
});

test("an engine at a new address is taken if it is the same engine", () => {
  const known = { runtime: "docker", place: "unix:///a", identity: "one" } as const;
  expect(() => refuseAnotherEngine(known, { ...known, place: "tcp://b" })).not.toThrow();
  expect(() => refuseAnotherEngine(known, { ...known, place: "tcp://b", identity: "two" })).toThrow("forget-engine");
});
