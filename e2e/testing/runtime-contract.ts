import { createHash, randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { expect as baseExpect, test } from "@playwright/test";
import { type ContractRig, smallSandbox } from "../../orchestrator/src/host/runtime/testing/rig.ts";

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
