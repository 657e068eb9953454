import { randomUUID } from "node:crypto";
import { expect as baseExpect, test } from "@playwright/test";
import { readSettings } from "../orchestrator/src/base/settings/settings.ts";
import { createDockerRuntime } from "../orchestrator/src/host/runtime/docker/docker-runtime.ts";
import { candidateSubnet } from "../orchestrator/src/host/runtime/docker/subnets.ts";
import { createRig, type Rig, smallSandbox } from "../orchestrator/src/host/runtime/testing/rig.ts";
import { ensureEngine } from "../orchestrator/src/host/setup/engine.ts";
import { createThrowawayEngine } from "../orchestrator/src/host/setup/testing/throwaway-engine.ts";
import { test as journey } from "./testing/fixtures.ts";
import { environmentContract, runtimeContract } from "./testing/runtime-contract.ts";

const expect = baseExpect.configure({ timeout: 60_000 });
const settings = readSettings(process.env);
test.describe.configure({ timeout: 300_000 });

test.describe("the runtime", () => {
  let rig: Rig;
  const say = async (id: string, script: string) => (await rig.shell(id, script)).output;

  test.beforeEach(async () => {
    rig = await createRig(settings);
  });
  test.afterEach(() => rig.close());

  runtimeContract(() => rig);

  test("a container takes new limits in place, and starts again after its subnet was pruned", async () => {
    const { runtime } = rig;
    const spec = { id: "one", ...smallSandbox };
    await Promise.all([runtime.create(spec), rig.sibling().create(spec)]);
    expect(await runtime.observe("one")).toMatchObject({ kind: "created", outdated: false });
    expect(await rig.docker.listNetworks({ filters: { name: [rig.nameOf("one")] } })).toHaveLength(1);
    await rig.launch("one");

    await runtime.create({ id: "one", cpus: 4096, memoryMb: 2048, pids: 700 });
    expect((await rig.docker.getContainer(rig.nameOf("one")).inspect()).HostConfig).toMatchObject({
      NanoCpus: (await runtime.capacity()).cpus * 1e9,
      Memory: 2048 * 2 ** 20,
      PidsLimit: 700,
      Privileged: false,
      CapAdd: null,
    });

    await rig.shell("one", "touch /tmp/.X1-lock /tmp/.X11-unix/X1");
    await runtime.stop("one");
    expect(await runtime.observe("one")).toMatchObject({ kind: "exited", exitCode: 0, engineRestarted: false });
    await expect(runtime.openLink("one")).rejects.toThrow("not running");

    // As `docker network prune` would.
    await rig.docker.getNetwork(rig.nameOf("one")).remove();
    await runtime.start("one");
    await expect.poll(() => say("one", "find /tmp -name '.X1-lock' -o -name X1")).toBe("");
  });

  test("a container made for a kernel without IPv6 refuses one that has it @long", async () => {
    const mistaken = createDockerRuntime({ ...rig.options, host: { ...rig.options.host, noIpv6: true } });
    await mistaken.create({ id: "one", ...smallSandbox });
    await mistaken.start("one");
    await expect.poll(() => rig.runtime.observe("one")).toMatchObject({ kind: "exited", exitCode: 1, outdated: true });
    expect(await mistaken.logs("one", 5)).toContain("has had IPv6 switched on");
  });

  test("a sandbox has no root, no gateway, and no way to its neighbour", async () => {
    // Someone else already has the subnet that it would take first.
    const Config = [{ Subnet: candidateSubnet(rig.nameOf("one"), 0) }];
    const squatter = await rig.docker.createNetwork({
      Name: randomUUID(),
      Internal: true,
      IPAM: { Driver: "default", Config },
      Options: { "com.docker.network.bridge.inhibit_ipv4": "true" },
    });
    await Promise.all([rig.launch("one"), rig.launch("two")]).finally(() => squatter.remove());

    expect(await say("one", "ps -eo user= | sort -u | xargs")).toBe("agent desk nobody");
    expect(await say("one", "ls /home/desk; socat - UNIX-CONNECT:/run/desk/link.sock")).toMatch(/denied.*denied/s);
    expect(await say("one", "ulimit -Hn")).toMatch(/^\d{4,5}$/);
    expect(await say("one", "ip -6 address")).toBe("");
    // Older engines add a default route even here, but to an address that no one holds.
    const { IPAM } = await rig.docker.getNetwork(rig.nameOf("one")).inspect();
    const gateway = IPAM?.Config?.[0]?.Subnet?.replace(/(\d+)\/29$/, (_, last) => String(Number(last) + 1));
    expect(await say("one", `socat -u TCP:${gateway}:80 -`)).toContain("No route to host");
    expect(await say("one", "pkill node; pkill -f 'nod[e] '; pgrep -cf '(keeper|worker)[.]mjs'")).toBe("2");

    await rig.shell("two", "socat TCP-LISTEN:8000,fork SYSTEM:'echo hello' &> /dev/null &");
    const call = `socat -u TCP:${await say("two", "hostname -i")}:8000 -`;
    await expect.poll(() => say("two", call)).toBe("hello");
    expect(await say("one", call)).toMatch(/Network is unreachable|No route to host/);

    for (const [command, refusal] of Object.entries({
      "sudo cat /etc/shadow": "has no root",
      "sudo apt-get install ./mine.deb": "not a package name",
      "sudo apt-get install bash-": "not a package name",
      "sudo apt-get -o Dir=/tmp install jq": "-o is not available",
      "sudo apt-get purge jq": "Only 'update' and 'install",
    })) {
      expect(await say("one", command)).toContain(refusal);
    }
  });

  test("Docker runs inside a nested sandbox, and a strict one says why it does not", async () => {
    const serve = `tar -C / -ch bin/socat $(ldd /bin/socat | grep -o '/[^ ]*' | cut -c2-) | docker import - socat
      docker run -d -p 8080:80 socat /bin/socat TCP-LISTEN:80,fork PIPE`;
    expect(rig.runtime.profile).toEqual({ name: "nested", reason: null });
    await rig.launch("nested");
    expect(await rig.shell("nested", serve)).toMatchObject({ status: 0 });
    await expect.poll(() => say("nested", "echo inside | socat -t5 - TCP:localhost:8080")).toContain("inside");
    await rig.runtime.stop("nested");
    await rig.launch("nested");
    expect(await say("nested", "docker images --format '{{.Repository}}'")).toBe("socat");

    const profile = { name: "strict", reason: "The host has no /dev/fuse" } as const;
    await rig.launch("strict", createDockerRuntime({ ...rig.options, profile }));
    expect(await rig.shell("strict", "docker ps")).toEqual({
      status: 1,
      output: expect.stringMatching(/strict profile.*no \/dev\/fuse.*deskhand doctor/s),
    });
  });

  test("each of two sandboxes sees only its own containers", { tag: "@long" }, async () => {
    const names = ["one", "two"];
    for (const name of names) {
      await rig.launch(name);
      const run = `tar -C / -ch bin/socat $(ldd /bin/socat | grep -o '/[^ ]*' | cut -c2-) | docker import - ${name}
        docker run -d --name ${name} ${name} /bin/socat TCP-LISTEN:80 PIPE`;
      expect(await rig.shell(name, run)).toMatchObject({ status: 0 });
    }
    for (const name of names) {
      expect(await say(name, "docker ps -a --format '{{.Names}}'")).toBe(name);
      expect(await say(name, "docker images --format '{{.Repository}}'")).toBe(name);
    }
    expect((await rig.docker.listContainers({ all: true })).filter(({ Image }) => names.includes(Image))).toEqual([]);
  });

  test("100 sandboxes come and go, some half-made, and leave nothing behind", { tag: "@long" }, async () => {
    test.setTimeout(900_000);
    const { runtime, docker } = rig;
    const ids = Array.from({ length: 100 }, (_, index) => `s${index}`);
    for (const [index, id] of ids.entries()) {
      await runtime.create({ id, ...smallSandbox });
      if (index % 4 === 0) continue;
      await runtime.start(id);
      if (index % 4 === 1) await runtime.stop(id);
      else await runtime.removeContainer(id);
      if (index % 4 === 3) await docker.getVolume(rig.nameOf(id)).remove();
    }
    expect((await runtime.list()).map(({ id }) => id).sort()).toEqual([...ids].sort());
    for (const id of ids) await runtime.remove(id);

    const filters = { name: [rig.nameOf("s")] };
    expect(await docker.listContainers({ all: true, filters })).toEqual([]);
    expect(await docker.listNetworks({ filters })).toEqual([]);
    expect((await docker.listVolumes({ filters })).Volumes ?? []).toEqual([]);
    await rig.launch("next");
  });
});

journey("tasks, resumes and forks start from an environment", ({ deskhand }) => environmentContract(deskhand));

test("the private engine comes back after a kill, and stops only when nothing uses it @long", async () => {
  const throwaway = await createThrowawayEngine(settings.cache);
  try {
    const rig = await createRig(throwaway);
    let changes = 0;
    const stopWatching = rig.runtime.watch(() => changes++);
    try {
      for (const signal of ["KILL", "TERM"] as const) {
        await rig.launch("one");
        await rig.shell("one", `echo ${signal} >> notes`);
        await throwaway.kill(signal);
        const before = changes;
        await expect.poll(() => rig.runtime.observe("one")).toMatchObject({ kind: "exited", engineRestarted: true });
        await expect.poll(() => changes).toBeGreaterThan(before);
      }
      await rig.launch("one");
      expect((await rig.shell("one", "cat notes")).output).toBe("KILL\nTERM");
      await (await ensureEngine({ ...throwaway, report: () => {} })).release();
      expect(throwaway.pid()).toBeDefined();
    } finally {
      stopWatching();
      await rig.close();
    }
    expect(throwaway.pid()).toBeUndefined();
    expect(await rig.runtime.observe("one")).toMatchObject({ kind: "unknown" });
    await expect(rig.runtime.list()).rejects.toThrow();
  } finally {
    await throwaway.remove();
  }
});
