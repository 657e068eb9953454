import { createHash, randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { expect as baseExpect, test } from "@playwright/test";
import { type ContractRig, smallSandbox } from "../../orchestrator/src/host/runtime/testing/rig.ts";
import { addPreparedProject } from "./environment.ts";
import type { TestServer } from "./server.ts";
import { TestTask } from "./task.ts";

const expect = baseExpect.configure({ timeout: 60_000 });
const MEMORY_LIMIT = "cat /sys/fs/cgroup/{memory.max,memory/memory.limit_in_bytes} 2> /dev/null";

/** What the reconciler relies on. Every runtime runs these same tests. */
export function runtimeContract(currentRig: () => ContractRig): void {
  const say = async (id: string, script: string) => (await currentRig().shell(id, script)).output;

  test("every step of a sandbox's life can be repeated, and its files last until it is removed", async () => {
    const rig = currentRig();
    const { runtime } = rig;
    const rival = rig.sibling();
    const changed: string[] = [];
    const stopWatching = runtime.watch((id) => changed.push(id));
    const spec = { id: "one", ...smallSandbox };
    const isUp = () => expect.poll(() => runtime.logs("one", 5)).toContain("keeper is listening");
    expect(await runtime.observe("one")).toEqual({ kind: "absent", hasVolume: false });
    expect(await runtime.logs("one", 5)).toBe("");

    await Promise.all([runtime.create(spec), rival.create(spec), runtime.create(spec)]);
    expect(await runtime.list()).toEqual([{ id: "one", running: false }]);
    await Promise.all([runtime.start("one"), rival.start("one")]);
    await isUp();
    await expect.poll(() => changed).toContain("one");
    stopWatching();
    const seen = { kind: "running", runtimeId: expect.stringMatching(/./), outdated: false };
    await expect.poll(() => runtime.observe("one")).toEqual(seen);
    expect(await runtime.list()).toEqual([{ id: "one", running: true }]);
    expect(await rig.sibling({ installationId: randomUUID() }).list()).toEqual([]);
    expect(await rig.sibling({ image: "newer" }).observe("one")).toMatchObject({ outdated: true });

    const before = await runtime.observe("one");
    await rig.launch("one");
    expect(await runtime.observe("one")).toEqual(before);
    await say("one", "echo kept > notes");

    // As when a task takes a spare.
    await runtime.create({ ...spec, memoryMb: 2048 });
    await runtime.start("one");
    await isUp();
    expect(await say("one", MEMORY_LIMIT)).toBe(`${2048 * 2 ** 20}`);

    await runtime.stop("one");
    await runtime.stop("one");
    expect((await runtime.observe("one")).kind).toMatch(/^(exited|absent)$/);
    expect(await runtime.list()).toEqual([{ id: "one", running: false }]);
    await expect(runtime.openLink("one")).rejects.toThrow(/not running|not found/);

    await Promise.all([runtime.removeContainer("one"), rival.removeContainer("one")]);
    expect(await runtime.observe("one")).toEqual({ kind: "absent", hasVolume: true });
    await rig.launch("one");
    expect(await say("one", "cat notes")).toBe("kept");

    await runtime.remove("one");
    await runtime.remove("one");
    expect(await runtime.observe("one")).toEqual({ kind: "absent", hasVolume: false });
    expect(await runtime.list()).toEqual([]);
  });

  test("a link carries bytes unchanged, holds back for a slow reader, and ends with either side", async () => {
    const rig = currentRig();
    await rig.launch("one");
    const sent = randomBytes(96 * 2 ** 20);
    const link = await rig.runtime.openLink("one");
    let isWritten = false;
    link.write(sent, () => {
      isWritten = true;
    });
    await expect.poll(() => link.read(0) ?? link.readableLength).toBeGreaterThan(0);
    await say("one", "true");
    expect(link.readableLength).toBeLessThan(2 ** 20);
    expect(isWritten).toBe(false);

    const received = createHash("sha256");
    let length = 0;
    for await (const chunk of link) {
      received.update(chunk);
      length += chunk.length;
      if (length >= sent.length) break;
    }
    expect(received.digest("hex")).toBe(createHash("sha256").update(sent).digest("hex"));
    await expect.poll(() => say("one", "pgrep -c socat")).toBe("0");

    const closed = once((await rig.runtime.openLink("one")).resume(), "close");
    await say("one", "pkill -KILL -f 'worker[.]mjs'");
    await closed;
    await expect
      .poll(() => rig.runtime.observe("one"))
      .toMatchObject({ kind: "exited", exitCode: 137, outOfMemory: false, engineRestarted: false });
    expect(await rig.runtime.logs("one", 1)).toBe("desk's worker was killed by signal 9\n");
  });
}

const SETUP = `set -eu
mkdir -p deps ~/.cache/tool ~/kit
head -c 9 /dev/urandom | base64 | tee deps/build ~/.cache/tool/build > ~/kit/build
grep -q hunter2 .env
echo generated | tee made.txt >> README.md
setsid sleep 1000 &
`;
const BUILDS = "cat deps/build ~/.cache/tool/build ~/kit/build | uniq";

/** An environment goes in and out over the link, so this needs a real server on the runtime, and the real `desk`. */
export async function environmentContract(server: TestServer): Promise<void> {
  const project = await addPreparedProject(server, {
    files: { "README.md": "# Shop\n", ".gitignore": "deps\n" },
    setup: SETUP,
    settings: { files: [{ path: ".env", content: "PASSWORD=hunter2\n" }] },
  });
  const head = project.upstream.commit("main", { "later.txt": "After the build\n" });
  const first = await server.startTask("Hello", { project });
  await first.settled();
  const build = await first.sh(BUILDS);

  await test.step("a task has what the script made, on the newest base, and none of it is a change", async () => {
    expect(build).toMatch(/^\S{12}\n$/);
    expect(await first.sh("cat made.txt README.md .env")).toBe("generated\n# Shop\nPASSWORD=hunter2\n");
    expect(await first.sh("git rev-parse HEAD; git branch --show-current; git status --short")).toBe(
      `${head}\n${first.branch}\n`,
    );
    expect((await first.show()).stage).toBe("implementing");
  });

  await test.step("after a stop, it has its own work on the environment, and not what it planted there", async () => {
    await first.sh("echo draft | tee notes.txt ~/kit/mine; touch deps/planted ~/.cache/tool/planted");
    await first.act("stop");
    await first.until(({ sandbox }) => sandbox.state === "stopped");
    await first.act("resume");
    await first.running();
    expect(await first.sh(BUILDS)).toBe(build);
    expect(await first.sh("git status --short; cat ~/kit/mine; find ~ -name planted")).toBe("?? notes.txt\ndraft\n");
  });

  await test.step("so has a fork", async () => {
    await first.sh("touch deps/planted");
    const fork = new TestTask(server, await server.json("task", "fork", first.id, "Go on"), project.upstream);
    await fork.settled();
    expect(await fork.sh(BUILDS)).toBe(build);
    expect(await fork.sh("git status --short; find ~ -name planted")).toBe("?? notes.txt\n");
  });
}
