import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { buffer } from "node:stream/consumers";
import type { Environment, ProjectSettings } from "@deskhand/protocol";
import { type Groundwork, readLines, type SetupReport, SetupRequest } from "@deskhand/protocol/link";
import { expect, onTestFinished } from "vitest";
import { DESKHAND } from "../../../base/events/facts.ts";
import { newId } from "../../../base/ids.ts";
import { createJobs } from "../../../base/jobs/jobs.ts";
import { createLog } from "../../../base/log.ts";
import type { Settings } from "../../../base/settings/settings.ts";
import { createLoans } from "../../../engine/capacity/loans.ts";
import type { Allowance } from "../../../engine/project-sandboxes/project-sandboxes.ts";
import { createEnvironments } from "../../../services/environments/environments.ts";
import { eviction } from "../../../services/environments/eviction.ts";
import { createAuthority } from "../../../services/secrets/authority.ts";
import { createSecrets } from "../../../services/secrets/secrets.ts";
import type { Learn } from "../../../services/web/network/learning.ts";
import { repositoriesOf } from "../../../work/projects/queries.ts";
import type { Link } from "../../../work/sandboxes/link.ts";
import type { World } from "../../projects/testing/world.ts";
import { environments as feature } from "../feature.ts";

/** A builder's `desk`, which the test plays once the script has been sent. */
export interface Builder {
  allowed: Allowance[];
  groundwork: Groundwork;
  request: SetupRequest;
  removed: boolean;
  print(text: string): void;
  succeed(archive: string | Buffer): void;
  fail(failure: string): void;
  /** Its link is cut after this much of the archive. */
  dieSaving(part: string): void;
}

function openBuilder(allowed: Allowance[], onSetup: (builder: Builder) => void) {
  const [requests, reports, archive] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const report = (line: SetupReport) => reports.write(`${JSON.stringify(line)}\n`);
  let [groundwork, builder]: [Groundwork?, Builder?] = [];
  let alive = true;
  const link = {
    async call(name: string, input: Groundwork) {
      if (!alive) throw new Error("The link closed");
      if (name === "ground") groundwork = input;
    },
    stream: (name: string) =>
      name === "setup"
        ? { write: (line: string) => requests.write(line), [Symbol.asyncIterator]: () => reports.iterator() }
        : { end: () => archive },
  };
  void (async () => {
    for await (const line of readLines(requests)) {
      const succeed = (bytes: string | Buffer) => report({ type: "ended", failure: null }) && archive.end(bytes);
      builder = {
        allowed,
        groundwork: groundwork as Groundwork,
        request: SetupRequest.parse(JSON.parse(line)),
        removed: false,
        print: (text) => report({ type: "log", text }),
        succeed,
        fail: (failure) => report({ type: "ended", failure }),
        dieSaving(part) {
          alive = false;
          succeed(part);
        },
      };
      onSetup(builder);
    }
  })();
  return {
    id: newId(),
    link: Promise.resolve(link as unknown as Link),
    handOver() {},
    async remove() {
      alive = false;
      if (builder) builder.removed = true;
      for (const stream of [requests, reports]) stream.end();
    },
  };
}

/** The feature and its service, on real Postgres, git and jobs. Only the sandboxes are played. */
export async function startRig(world: World, chosen: Partial<Settings> = {}, learn: Learn = async () => []) {
  const { db, bus } = world.shared;
  const settings = { ...world.shared.settings, minFreeMb: 0, ...chosen };
  const runtime = { system: { image: "one", architecture: "amd64" } };
  const shared = { ...world.shared, settings, runtime, log: createLog("silent") };
  const { host, port, user, database } = db.$client.options;
  const jobs = createJobs({ ...shared, database: { host, port, user, database } });
  const [environments, secrets, loans] = [createEnvironments(shared), createSecrets(shared), createLoans()];
  const builders: Builder[] = [];
  const room = { places: 4 };
  const { controls, ...part } = feature({
    ...{ ...shared, jobs, environments, secrets, git: world.git, startup: world.startup, setup: world.setup },
    afterStartMs: 300,
    authority: createAuthority(shared),
    author: async () => ({ name: "Deskhand", email: "deskhand@example.test" }),
    registries: { read: async () => ({}) as Groundwork["registries"], learn },
    capacity: { borrow: async (borrower, giveWay) => loans.lend(borrower, room.places, giveWay) },
    projectWeb: { onRefusal: () => () => {} },
    projectSandboxes: { open: (_project, _spec, allowed) => openBuilder(allowed, (builder) => builders.push(builder)) },
  });
  const evicting = eviction(db, environments, settings);
  await jobs.start([...(part.jobs ?? []), evicting]);
  async function close(): Promise<void> {
    await jobs.close();
    part.close?.();
  }
  onTestFinished(close);

  let taken = 0;
  async function nextBuilder(): Promise<Builder> {
    await expect.poll(() => builders.length).toBeGreaterThan(taken);
    return builders[taken++] as Builder;
  }
  const folder = join(settings.home, "environments");

  async function open(id: string) {
    const until = (wanted: Partial<Record<keyof Environment, unknown>>) =>
      expect.poll(() => controls.show(id)).toMatchObject(wanted);
    return {
      id,
      until,
      show: () => controls.show(id),
      log: async () => (await controls.log(id, {})).text,
      build: () => controls.build(id, DESKHAND),
      drop: () => controls.drop(id, DESKHAND),
      set: (settings: Partial<ProjectSettings>) => world.projects.update(id, { settings }, DESKHAND),
      /** Looks at it as the jobs do, and says whether a build is then wanted. */
      async isDue() {
        await part.jobs?.find(({ name }) => name === "environment")?.run(id);
        return (await controls.show(id)).state === "building";
      },
      async finishBuild(archive: string | Buffer) {
        (await nextBuilder()).succeed(archive);
        await until({ state: "ready", bytes: archive.length });
      },
      /** What a task that starts now is given. */
      async startTask() {
        const given = await environments.forTask(id, await repositoriesOf(db, id));
        const built = (await environments.find(id))?.built;
        const [from, to] = ["starting", "running"] as const;
        bus.publish({ type: "sandbox.state_changed", taskId: "", projectId: id, from, to, attempt: 1, reason: null });
        return given && built && (await buffer(environments.archives.read(built))).toString();
      },
    };
  }

  return {
    ...{ settings, runtime, environments, secrets, controls, builders, nextBuilder, folder, open, close },
    evict: () => evicting.run(""),
    files: () => (existsSync(folder) ? readdirSync(folder) : []),
    setPlaces(places: number) {
      room.places = places;
      loans.keepWithin(places);
    },
    async addProject(name: string, scripts: Record<string, string>, files?: Record<string, string>) {
      const upstream = world.upstream(`${name}.git`, files);
      for (const [kind, text] of Object.entries(scripts)) upstream.push("helix-specs", { [`.helix/${kind}.sh`]: text });
      const { id } = await world.add({ name, repositories: [{ url: upstream.url }] });
      async function push(branch: string, files: Record<string, string>): Promise<void> {
        upstream.push(branch, files);
        await world.git.refresh(id);
      }
      return { ...(await open(id)), push };
    },
  };
}
