import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { changeApi } from "@deskhand/protocol";
import { expect, test } from "./testing/fixtures.ts";

test("work is merged past a conflict and a protected branch, with its sandbox gone", async ({ deskhand }) => {
  const task = await deskhand.startTask("$ echo ours > README.md && git commit -qam Ours && echo draft > notes.txt");
  const { upstream } = task;
  const merge = () => deskhand.cli(["task", "merge", task.id]);
  await task.settled();

  await test.step("a conflict goes back to the agent, which resolves it", async () => {
    upstream.commit("main", { "README.md": "theirs\n", "other.txt": "other\n" });
    expect(await merge()).toMatchObject({ code: 1, stderr: expect.stringMatching(/conflicts with main.*README\.md/) });
    await task.entry(({ text }) => text.includes("cannot be merged") && text.includes("README.md"));
    await task.settled();
    await task.say("$ git fetch -q; git merge origin/main; echo both > README.md && git commit -qam Both");
    expect((await task.settled()).stage).toBe("code_review");
  });

  await test.step("the diff needs no sandbox, and holds only the task's changes", async () => {
    await task.act("stop");
    await task.until(({ sandbox }) => sandbox.state === "stopped");
    const { stdout } = await deskhand.cli(["task", "diff", task.id]);
    expect(stdout.match(/^[-+]\w+/gm)).toEqual(["-theirs", "+both", "+draft"]);
    const head = upstream.git("rev-parse", (await task.show()).branch);
    expect(await deskhand.json("task", "diff", task.id)).toMatchObject({ diff: stdout, repositories: [{ head }] });
  });

  await test.step("a protected branch says so", async () => {
    const hook = join(upstream.path, "hooks", "update");
    writeFileSync(hook, "#!/bin/sh\necho 'main takes only pull requests'; exit 1\n", { mode: 0o755 });
    expect(await merge()).toMatchObject({ code: 1, stderr: expect.stringContaining("main takes only pull requests") });
    expect((await task.show()).stage).toBe("code_review");
    rmSync(hook);
  });

  await test.step("a squash lands as one commit, and what was not committed is named and kept", async () => {
    const base = upstream.git("rev-parse", "main");
    const merged = await deskhand.api.call(changeApi.merge, { task: task.id, body: { method: "squash" } });
    expect(merged.stage).toBe("done");
    expect(upstream.git("log", "-1", "--format=%P", "main")).toBe(base);
    expect([upstream.read("main", "README.md"), upstream.read("main", "notes.txt")]).toEqual(["both\n", null]);
    await task.entry(({ text }) => /^Not merged.*notes\.txt/.test(text));
    expect((await deskhand.cli(["task", "diff", task.id])).stdout).toContain("+draft");
  });
});
