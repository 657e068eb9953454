import { mkdir, readFile, symlink } from "node:fs/promises";
import { join } from "node:path";
import { toolOutput } from "@deskhand/protocol";
import { expect, test } from "@playwright/test";
import type { Diagnosis } from "../../orchestrator/src/host/doctor/doctor.ts";
import { ensurePostgresPrograms } from "../../orchestrator/src/host/postgres/programs.ts";
import { CHECKOUT, sh } from "../testing/command.ts";
import { printState } from "../testing/fixtures.ts";
import { commandsIn } from "../testing/manual.ts";
import { TestServer } from "../testing/server.ts";
import type { TestTask } from "../testing/task.ts";
import { cache } from "./testing/debian-root.ts";
import { Guest } from "./testing/guest.ts";

const PROFILE = "desktop-image/apparmor/deskhand-nested";
const LABEL = "deskhand-nested (enforce)";

/** An emulated agent takes minutes to start. */
const settled = (task: TestTask) =>
  expect.poll(async () => (await task.show()).settled, { timeout: 20 * 60_000 }).toBe(true);

/** Has the agent run a command, and returns what it printed. */
async function agentRuns(task: TestTask, command: string): Promise<string> {
  const { seq } = await task.say(`$ ${command}`);
  await settled(task);
  const entry = (await task.thread()).find((one) => one.seq > seq && one.kind === "tool");
  if (entry?.kind !== "tool") throw new Error(`The agent did not run ${command}`);
  return toolOutput(entry).trim();
}

/** There is no registry, so the container's image is empty, and it borrows the sandbox's programs. */
async function labelOfNestedContainer(task: TestTask): Promise<string> {
  // dockerd gives its containerd 15 seconds to start, which an emulated one can miss.
  await expect(() => task.sh("tar -c -T /dev/null | docker import - empty")).toPass({ timeout: 10 * 60_000 });
  const programs = "-v /usr:/usr:ro -v /lib:/lib:ro -v /lib64:/lib64:ro";
  return (await task.sh(`docker run --rm ${programs} empty cat /proc/self/attr/current`)).trim();
}

async function doctorSays(server: TestServer) {
  const { checks }: Diagnosis = JSON.parse((await server.cli(["doctor", "--json"])).stdout);
  return Object.fromEntries(checks.map(({ name, detail, remedy }) => [name, `${detail} ${remedy ?? ""}`.trim()]));
}

async function trial(guest: Guest, server: TestServer): Promise<void> {
  await test.step("before the profile is loaded, doctor says so", async () => {
    await guest.boot();
    expect(await guest.run("stat --file-system --format=%T /sys/fs/cgroup; aa-enabled")).toBe("cgroup2fs\nYes");
    await (await server.start()).stop();
    expect(await doctorSays(server)).toMatchObject({
      profile: expect.stringMatching(/^nested/),
      AppArmor: expect.stringMatching(/under no AppArmor profile.*apparmor_parser -r/),
    });
  });

  await test.step("the manual's commands load it", async () => {
    const commands = commandsIn("sandbox.md", "AppArmor and SELinux")(0);
    await guest.run(`echo ${await readFile(join(CHECKOUT, PROFILE), "base64")} | base64 -d > profile
      install -D -m 644 profile ${PROFILE}
      ${commands}`);
    expect(await doctorSays(server)).toMatchObject({
      profile: expect.stringMatching(/^nested/),
      AppArmor: "Sandboxes run under deskhand-nested",
    });
  });

  await server.start();
  const project = await server.addProject({ settings: { memoryMb: 1500, record: false } });
  const task = await server.startTask("Hello", { project });

  await test.step("a sandbox runs under it, and so does a container inside", async () => {
    await settled(task);
    expect(await task.sh("cat /proc/self/attr/current /proc/1/attr/current")).toBe(`${LABEL}\n${LABEL}\n`);
    // Its mode lets anyone read it, so only the profile refuses.
    await expect(task.sh("cat /proc/keys")).rejects.toThrow("Permission denied");
    expect(await labelOfNestedContainer(task)).toBe(LABEL);
  });

  await test.step("a command that runs out of memory dies alone", async () => {
    const survivors = () => task.sh("for name in opencode dockerd Xtigervnc; do pgrep -ox $name || exit; done");
    const [before, { sandbox }] = [await survivors(), await task.show()];
    expect(await agentRuns(task, "tail /dev/zero")).toContain("[exit code 137]");
    expect(await task.sh("grep kill /sys/fs/cgroup/memory.events")).toBe("oom_kill 1\noom_group_kill 0\n");
    expect(await survivors()).toBe(before);
    expect((await task.show()).sandbox).toMatchObject({ state: "running", attempt: sandbox.attempt, restarts: 0 });
    expect(await guest.run("journalctl --dmesg")).not.toMatch(/apparmor="DENIED".* profile="deskhand-nested"/);
  });

  await test.step("after a reboot with IPv6 off, the profile is loaded and the task goes on", async () => {
    await task.act("sleep");
    await expect.poll(async () => (await task.show()).sandbox.state).toBe("sleeping");
    await server.stop();
    await guest.boot("ipv6.disable=1");
    await server.start();
    expect(await agentRuns(task, "ls -d /proc/sys/net/ipv?")).toBe("/proc/sys/net/ipv4");
    expect(await labelOfNestedContainer(task)).toBe(LABEL);
  });
}

test("in a virtual machine with cgroup v2 and AppArmor, a sandbox is confined and runs Docker", async () => {
  await sh(CHECKOUT, "npm run build");
  await ensurePostgresPrograms(cache, console.error);
  await Guest.lend(async (guest) => {
    // With a cache of its own, the guest's slow build holds no lock that other servers wait for.
    const own = join(guest.folder, "cache");
    await mkdir(own);
    await symlink(join(cache, "programs"), join(own, "programs"));
    // Under emulation, `desk` can take longer to start than five of the usual beats.
    const server = new TestServer({
      DOCKER_HOST: guest.dockerHost,
      DESKHAND_CACHE: own,
      DESKHAND_HEARTBEAT_SECONDS: "120",
    });
    try {
      await trial(guest, server);
    } catch (error) {
      await printState(server).catch(() => {});
      throw error;
    } finally {
      await server.dispose();
    }
  });
});
