import type { Diagnosis } from "../../orchestrator/src/host/doctor/doctor.ts";
import { run } from "../../orchestrator/src/host/programs/command.ts";
import { CompanyNetwork } from "./testing/company-network.ts";
import { finishDemo, SIGN_IN_LINK, uninstall } from "./testing/first-start.ts";
import { startEngineWithRegistry } from "./testing/local-registry.ts";
import { test as base, expect, type Machine } from "./testing/machine.ts";
import { loadOldImage, ROOTLESS_ENGINE, startPodman, startRootlessEngine } from "./testing/other-engines.ts";

/** Debian's next release, which has its newest Docker. */
const SUITE = "forky";
const PACKAGES = [
  "docker.io",
  "docker-cli",
  "docker-registry",
  "iproute2",
  "rootlesskit",
  "slirp4netns",
  "socat",
  "uidmap",
];

const test = base.extend<{ network: CompanyNetwork }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  network: async ({}, use) => {
    const network = new CompanyNetwork();
    await network.create();
    await use(network);
    await network.remove();
    // BuildKit leaves an empty control group. One that another engine is using is refused, and stays.
    await run(["sh", "-c", "rmdir /sys/fs/cgroup/docker/buildkit /sys/fs/cgroup/*/docker/buildkit || true"]);
  },
});

async function doctor(machine: Machine): Promise<Record<string, string>> {
  const { checks }: Diagnosis = JSON.parse(await machine.run("npx deskhand doctor --json"));
  return Object.fromEntries(checks.map(({ name, detail }) => [name, detail]));
}

/** Searches every image's settings and history, and each layer that the engine keeps in `folder`. */
async function expectNoSecret(machine: Machine, { password, token }: CompanyNetwork, folder: string): Promise<void> {
  const describe =
    "for id in $(docker images --all --quiet); do docker inspect $id; docker history --no-trunc $id; done";
  const described = await machine.run(describe);
  expect(described).toContain("sh provision.sh");
  expect(described).not.toMatch(new RegExp(`${password}|${token}`));
  // The one thing that it should find shows that it read the layers.
  const search = `grep -rlF -D skip -e ${password} -e ${token} -e 'needs no manuals' ${folder}`;
  const found = (await machine.run(search, { asRoot: true })).split("\n");
  expect(found.filter((file) => !/dpkg\.cfg/.test(file))).toEqual([]);
}

test("behind a proxy, a new Docker builds the image from a registry, and a fresh clone finishes the demo", async ({
  network,
  startMachine,
}) => {
  const machine = await startMachine({ suite: SUITE, packages: PACKAGES, network: network.name });
  await network.admit(machine, SUITE);
  const registry = await startEngineWithRegistry(machine);
  const pushed = registry.stdout.length;
  for (const tag of ["deskhand-base:old", "deskhand-desktop:old", "deskhand-desktop:used"])
    await loadOldImage(machine, tag);
  await machine.run("docker create deskhand-desktop:used none");

  await test.step("Podman is refused before anything is built", async () => {
    const { podman, DOCKER_HOST } = await startPodman(machine);
    const refused = machine.start("npm start", { env: { DOCKER_HOST } });
    expect(await refused.exited).toBe(1);
    expect(refused.stderr).toMatch(/is Podman, which ignores .* Use Docker/);
    expect(await machine.run("test ! -e orchestrator/dist && docker images --quiet", { env: { DOCKER_HOST } })).toBe(
      "",
    );
    await podman.stop();
  });

  let server = machine.start("exec npm start");
  await test.step("the first start uses the registry, the proxy and the mirrors, with no sudo", async () => {
    await server.prints(SIGN_IN_LINK);
    expect(server.output).not.toMatch(/Get:\d|libmamba/);
    for (const image of ["library/debian", "mambaorg/micromamba"]) {
      expect(registry.stdout.slice(pushed)).toMatch(new RegExp(`"GET /v2/${image}/blobs/\\S+ HTTP/1.1" 200`));
    }
    for (const file of [
      /^\/debian\/pool\/.*openbox/,
      /^\/security\/pool\//,
      /^\/conda-forge\/.*zed-/,
      /^\/opencode-linux.*tgz/,
    ]) {
      expect(network.served).toContainEqual(expect.stringMatching(file));
    }
    expect(await machine.run("docker info --format '{{.DriverStatus}}'")).toContain("io.containerd.snapshotter");
  });

  await test.step("old stages are removed, unless a container uses them", async () => {
    expect(await machine.run("docker images --format '{{.Tag}}' | grep -xE 'old|used'")).toBe("used");
  });

  const task = await test.step("the demo finishes", () => finishDemo(machine));
  const inSandbox = (line: string) => machine.run(`npx deskhand task exec ${task.id} -- sh -c '${line}' 2>&1`);

  await test.step("its sandbox installs from the mirror, and has no route to its host", async () => {
    expect(await inSandbox("sudo apt-get install -y hello && hello")).toContain("Hello, world!");
    await machine.start("exec socat -d -d TCP-LISTEN:8000,fork SYSTEM:'echo host'").prints(/listening on/);
    const addresses = "ip -4 -brief address show type bridge | awk '$3 { print $1, $3 }'";
    const [, host] = /^docker0 ([\d.]+)\/\d+$/.exec(await machine.run(addresses)) ?? [];
    const call = `socat -u TCP:${host}:8000 -`;
    const ordinary = `docker run --rm --entrypoint sh $(docker images --quiet deskhand-system) -c '${call}'`;
    expect(await machine.run(ordinary)).toBe("host");
    expect(await inSandbox(`${call} || true`)).toContain("Network is unreachable");
    expect(await inSandbox("ip route show default; ip -6 address")).toBe("");
  });

  await test.step("doctor finds nothing wrong, and Docker runs inside a sandbox", async () => {
    const found = await doctor(machine);
    console.log(found.engine);
    expect(Number(/^Docker (\d+)/.exec(found.engine ?? "")?.[1])).toBeGreaterThanOrEqual(26);
    expect(found).toMatchObject({
      limits: expect.stringContaining("A container ran"),
      profile: expect.stringMatching(/^nested/),
    });
  });

  await test.step("no image holds the proxy's password or the mirror's token", async () => {
    expect(await server.stop("SIGINT")).toBe(0);
    await uninstall(machine);
    await machine.run("docker builder prune --all --force");
    await expectNoSecret(machine, network, "/var/lib/docker/containerd/daemon/*.overlayfs/snapshots");
  });

  await test.step("a rootless engine builds on the older store, with the proxy of Docker's own settings", async () => {
    await startRootlessEngine(machine, network.password);
    // Debian's stage takes longest, so that one is carried over.
    await machine.run(`docker save deskhand-system | docker --host ${ROOTLESS_ENGINE} load
      docker container prune --force && docker image prune --all --force`);
    machine.env.DOCKER_HOST = ROOTLESS_ENGINE;
    network.served.length = 0;
    server = machine.start("exec npm start");
    await server.prints(SIGN_IN_LINK);
    expect(network.served).toContainEqual(expect.stringMatching(/^\/conda-forge\/.*zed-/));
    await expectNoSecret(machine, network, "/home/*/.local/share/docker/overlay2");
  });

  await test.step("it finishes the demo, and doctor says that it cannot hold a sandbox to its limits", async () => {
    await finishDemo(machine);
    const found = await doctor(machine);
    expect(found.profile).toMatch(/^strict/);
    expect(found.limits).toBe("The engine cannot limit a sandbox's CPU or memory or processes");
    expect(await server.stop("SIGINT")).toBe(0);
  });
});
