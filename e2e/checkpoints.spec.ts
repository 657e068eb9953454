import { changeApi } from "@deskhand/protocol";
import { expect, test } from "./testing/fixtures.ts";

const STATE = `export GIT_OPTIONAL_LOCKS=0; git branch -v; git tag -n; git status --short; git diff; git diff --cached
  cat untracked.txt ~/{scratch,inputs,outputs}/file "$DESKHAND_PLAN_DIR/notes.md" ~/.local/state/deskhand/agent/conversation.json`;

test("a stopped task resumes in a new sandbox with its work, and its conversation", async ({ deskhand }) => {
  const task = await deskhand.startTask(
    [
      "$ git checkout -qb side && echo side > side.txt && echo '*.log' > .gitignore && git add . && git commit -qm Side",
      "$ echo staged > README.md && git add README.md && echo unstaged >> README.md && echo new > untracked.txt",
      "$ for folder in scratch inputs outputs; do mkdir -p ~/$folder && echo $folder > ~/$folder/file; done",
      '$ echo thought > "$DESKHAND_PLAN_DIR/notes.md" && echo noise > ignored.log && git tag -am Mine mine',
    ].join("\n"),
    { skipPlan: false },
  );
  const { sandbox } = await task.settled();
  const index = await task.sh("stat -c '%i %y' .git/index");

  await test.step("a change between turns is saved unasked, and the index is left alone", async () => {
    await task.sh("echo by hand >> untracked.txt");
    const diff = () => deskhand.cli(["task", "diff", task.id]).then(({ stdout }) => stdout);
    await expect.poll(diff, { intervals: [2000] }).toContain("+by hand");
    expect(await task.sh("stat -c '%i %y' .git/index")).toBe(index);
  });

  const before = await task.sh(STATE);
  await task.act("stop");
  await task.until((now) => now.sandbox.state === "stopped");
  const { repositories } = await deskhand.api.call(changeApi.list, { task: task.id, query: {} });
  expect(repositories[0]?.files).toContainEqual(expect.objectContaining({ path: "untracked.txt", uncommitted: true }));

  await task.act("resume");
  expect((await task.running()).sandbox.runtimeId).not.toBe(sandbox.runtimeId);
  await task.say("$ true");
  await task.settled();
  // It includes the id of the agent's conversation, which would be a new one had the old one not loaded.
  expect(await task.sh(STATE)).toBe(before);
  expect(await task.sh("ls")).toBe("README.md\nside.txt\nuntracked.txt\n");
  expect(task.upstream.git("branch", "--list", "side")).toBe("");

  await test.step("a file too large for a checkpoint keeps its volume, though the container goes", async () => {
    await task.sh("truncate -s 260M video.mp4");
    const container = (await task.show()).sandbox.runtimeId;
    expect((await deskhand.json("task", "stop", task.id)).sandbox).toMatchObject({
      state: "stopped",
      unsaved: { items: [{ path: "~/repos/shop/video.mp4", reason: "it is over 250 MB" }] },
    });
    expect(await deskhand.docker("ps", "--all", "--quiet", "--filter", `id=${container}`)).toBe("");
    await task.entry(({ text }) => text.includes("its volume is kept"));
    await task.act("resume");
    await task.running();
    expect(await task.sh("ls video.mp4")).toBe("video.mp4\n");
  });
});
