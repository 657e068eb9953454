import { randomBytes } from "node:crypto";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { createWorld, serveGateway } from "../web/testing/world.ts";
import { createEnvironments } from "./environments.ts";
import { eviction } from "./eviction.ts";
import { createEnvironmentService } from "./outward.ts";

const world = await createWorld();

async function start() {
  const home = mkdtempSync(join(tmpdir(), "deskhand-environments-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const settings = { home, minFreeMb: 0, environmentsMb: 100, keepDays: { environments: 14 } };
  const runtime = { system: { image: "", architecture: null } };
  const environments = createEnvironments({ ...world, settings, runtime });
  const service = createEnvironmentService(environments);
  const caller = await world.addTask({});
  const { projectId } = caller;
  const inputs = { place: environments.placeOf([]), script: "", dependencies: "", settings: "", image: "" };
  const current = async () => (await environments.current(projectId))?.id;

  async function store(source: AsyncIterable<Buffer>, into = environments): Promise<string> {
    await into.archives.receive(source, (archive) =>
      into.change(projectId, ({ built }) => ({
        built: { ...archive, at: Date.now(), source: "setup", inputs, replaces: built?.id ?? null },
        usedAt: new Date(),
      })),
    );
    return (await current()) ?? "";
  }
  const onFullDisk = createEnvironments({ ...world, settings: { ...settings, minFreeMb: 1e12 }, runtime });
  return {
    ...{ service, current, store, onFullDisk, folder: join(home, "environments") },
    url: (await serveGateway(service, caller)).url,
    evict: (from = environments) => eviction(world.db, from, settings).run(""),
    async queueSandbox(from = environments) {
      const job = eviction(world.db, from, settings);
      const move = { ...caller, from: "stopped", to: "queued", attempt: 1, reason: null } as const;
      await job.run(String(job.wakesOn?.({ type: "sandbox.state_changed", ...move })));
    },
  };
}

const of = (bytes: Buffer | string) => Readable.from([Buffer.from(bytes)]);
const bodyOf = async (reply: Response) => Buffer.from(await reply.arrayBuffer());

test("a sandbox gets its own project's environment, and can neither get another's nor send one", async () => {
  const { url, store, service } = await start();
  const id = await store(of("modules"));
  expect(await (await fetch(`${url}/${id}`)).text()).toBe("modules");
  const stranger = await serveGateway(service, await world.addTask({}));
  const refused = [
    await fetch(`${stranger.url}/${id}`),
    await fetch(`${url}/..%2Fkey`),
    await fetch(`${url}/`),
    await fetch(`${url}/${id}`, { method: "PUT", body: "planted" }),
  ];
  expect(refused.map(({ status }) => status)).toEqual([404, 404, 404, 404]);
});

test("a download outlasts the replacement of its archive, and a late one gets the new archive", async () => {
  const { url, store, folder } = await start();
  const old = randomBytes(40 * 2 ** 20);
  const id = await store(of(old));
  const begun = await fetch(`${url}/${id}`);
  const next = await store(of("newer"));
  expect(readdirSync(folder)).toEqual([next]);
  expect((await bodyOf(begun)).equals(old)).toBe(true);
  expect(await (await fetch(`${url}/${id}`)).text()).toBe("newer");
});

test("a damaged archive never arrives whole, and is forgotten", async () => {
  const { url, store, folder, current } = await start();
  const bytes = randomBytes(3 * 2 ** 20);
  const id = await store(of(bytes));
  writeFileSync(join(folder, id), bytes.fill(0, 1000, 1100));
  await expect(fetch(`${url}/${id}`).then(bodyOf)).rejects.toThrow();
  expect([await current(), readdirSync(folder)]).toEqual([undefined, []]);
});

test("a sandbox's word that an archive is damaged counts only if it is true", async () => {
  const { url, store, folder, current } = await start();
  const doubt = (id: string) => fetch(`${url}/${id}/damaged`, { method: "POST" });
  const sound = await store(of("modules"));
  expect([(await doubt(sound)).status, await current()]).toEqual([204, sound]);
  const spoiled = await store(of("modules"));
  writeFileSync(join(folder, spoiled), "mod___s");
  await doubt(spoiled);
  expect(await current()).toBeUndefined();
});

test("leftovers are removed, but not an archive that is arriving", async () => {
  const { store, folder, evict } = await start();
  await store(of("first"));
  writeFileSync(join(folder, "killed.new"), "half");
  async function* slowly() {
    yield Buffer.from("sec");
    await expect.poll(() => readdirSync(folder)).toHaveLength(3);
    await evict();
    yield Buffer.from("ond");
  }
  const id = await store(slowly());
  expect(readdirSync(folder)).toEqual([id]);
});

test("below the free-disk floor nothing is stored, and what is there is dropped", async () => {
  const { store, folder, evict, onFullDisk, current } = await start();
  const id = await store(of("first"));
  await expect(store(of("second"), onFullDisk)).rejects.toThrow("too little free space");
  expect(readdirSync(folder)).toEqual([id]);
  await evict(onFullDisk);
  expect([await current(), readdirSync(folder)]).toEqual([undefined, []]);
});

test("a queued sandbox has environments looked at only when the disk is short of space", async () => {
  const { store, folder, queueSandbox, onFullDisk } = await start();
  await store(of("first"));
  writeFileSync(join(folder, "killed.new"), "half");
  await queueSandbox();
  expect(readdirSync(folder)).toHaveLength(2);
  await queueSandbox(onFullDisk);
  expect(readdirSync(folder)).toEqual([]);
});
