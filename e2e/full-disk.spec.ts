import { randomBytes } from "node:crypto";
import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./testing/fixtures.ts";
import { onSmallDisk } from "./testing/small-disk.ts";

test("a full disk gives a clear error, keeps the unsaved volume, and damages nothing", { tag: "@long" }, async () => {
  await onSmallDisk({ DESKHAND_MIN_FREE_MB: "20" }, async (server) => {
    const task = await server.startTask("$ echo draft > notes.txt");
    await task.settled();
    const upstream = server.upstream();
    await task.sh("head -c 5M /dev/urandom > late.bin && sha256sum late.bin > late.sum");
    await task.say("$ for line in $(seq 40); do seq $line 900; sleep 0.5; done");
    await task.runningCommand("seq 40");

    const filler = join(server.home, "filler");
    expect(() => {
      for (;;) appendFileSync(filler, Buffer.alloc(2 ** 20));
    }).toThrow("ENOSPC");
    const said = await server.cli(["task", "say", task.id, "-"], { input: randomBytes(700_000).toString("base64") });
    expect(said).toMatchObject({ code: 1, stderr: expect.stringContaining("disk is full") });
    const added = await server.cli(["project", "add", "late", upstream.path]);
    expect(added).toMatchObject({ code: 1, stderr: expect.stringMatching(/disk is full|no space left/i) });
    const ready = await fetch(`${server.url}/readyz`);
    expect([ready.status, await ready.text()]).toEqual([503, expect.stringContaining("disk is full")]);
    await task.until(({ needs }) => needs?.text.includes("disk is full") === true);
    const stopped = await server.cli(["task", "stop", task.id]);
    expect(stopped).toMatchObject({ code: 1, stderr: expect.stringContaining("disk is full") });

    rmSync(filler);
    await expect(() => task.act("resume")).toPass();
    await task.settled();
    expect(await task.sh("cat notes.txt && sha256sum -c late.sum")).toBe("draft\nlate.bin: OK\n");
    expect((await task.thread()).filter(({ kind, author }) => kind === "message" && author === "person")).toHaveLength(
      2,
    );
    expect((await fetch(`${server.url}/readyz`)).status).toBe(200);
    expect(await server.json("project", "add", "late", upstream.path)).toMatchObject({ name: "late" });
  });
});
