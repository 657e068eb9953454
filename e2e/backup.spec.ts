import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { startHttpHost } from "../orchestrator/src/services/git/testing/http-host.ts";
import { expect, test } from "./testing/fixtures.ts";
import { TestTask } from "./testing/task.ts";

test("a running server's backup resumes elsewhere, and uninstalling the original spares the copy", async ({
  startServer,
}) => {
  const original = await startServer();
  const upstream = original.upstream();
  const host = await startHttpHost(dirname(upstream.path), { token: "hunter2" });
  try {
    await original.cli(["project", "add", "shop", host.url("shop.git"), "--token-file", "-"], { input: "hunter2" });
    const work = "$ echo one > done.txt && git add . && git commit -qm One && echo draft > draft.txt";
    const task = await original.startTask(work, { project: { id: "shop", upstream } });

    // The wait began before this restart, and outlasts it.
    const waiting = original.json("task", "wait", task.id, "--timeout", "300");
    await task.running();
    await original.stop();
    await original.start();
    const { sandbox } = await waiting;
    expect(task.pushed("done.txt")).toBe("one\n");

    const file = join(original.folder, "backup.tar.gz");
    expect(await original.json("backup", file)).toMatchObject({ skipped: [] });
    const env = { DESKHAND_HOME: join(original.folder, "copy") };
    expect(await original.cli(["restore", file], { env })).toMatchObject({ code: 0, stderr: "" });

    const copy = await startServer(env);
    const moved = new TestTask(copy, task.created, upstream);
    expect(await moved.thread()).toEqual(await task.thread());
    expect((await moved.show()).sandbox.state).toBe("stopped");
    await copy.json("task", "resume", task.id);
    await moved.running();
    expect(await moved.sh("cat draft.txt; git status --short")).toBe("draft\n?? draft.txt\n");
    expect((await task.show()).sandbox).toMatchObject({ state: "running", runtimeId: sandbox.runtimeId, restarts: 0 });

    const ownedBy = async (id: string) => {
      const kinds = [
        ["ps", "--all"],
        ["volume", "ls"],
        ["network", "ls"],
      ];
      const listings = await Promise.all(kinds.map((kind) => copy.docker(...kind, "--format", "{{.Labels}}")));
      return listings.map((listing) => listing.split("\n").filter((labels) => labels.includes(id)).length);
    };
    const id = original.installationId;
    expect((await original.cli(["uninstall", "--yes"])).stderr).toMatch(/server is running/);
    await original.stop();
    expect((await original.cli(["uninstall"])).stderr).toMatch(/--yes/);
    expect(await ownedBy(id)).toEqual([1, 1, 1]);
    expect(await original.json("uninstall", "--yes")).toMatchObject({ sandboxes: 1, kept: [] });
    expect([await ownedBy(id), existsSync(original.home)]).toEqual([[0, 0, 0], false]);

    // This push needs the stored token, and so the encryption key.
    await moved.say("$ git add . && git commit -qm Two");
    await moved.settled();
    expect(moved.pushed("draft.txt")).toBe("draft\n");

    await copy.stop();
    writeFileSync(join(copy.home, "notes.txt"), "mine");
    expect(await copy.json("uninstall", "--yes")).toMatchObject({ sandboxes: 1, kept: ["notes.txt"] });
    expect(readdirSync(copy.home)).toEqual(["notes.txt"]);
  } finally {
    await host.close();
  }
});
