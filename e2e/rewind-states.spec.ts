import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { rewindApi } from "@deskhand/protocol";
import { turn } from "./testing/agents.ts";
import { expect, test } from "./testing/fixtures.ts";
import { firstWork, laterWork, recalled, refusalOf, rewind, stateOf, undo } from "./testing/rewind.ts";

test("a task is rewound whatever state its sandbox is in", { tag: "@long" }, async ({ deskhand }) => {
  test.slow();
  const task = await deskhand.startTask(firstWork);
  await task.settled();
  const before = await stateOf(task);
  let turns = 1;
  async function work(...steps: string[]): Promise<number> {
    await turn(task, ...steps);
    return ++turns;
  }
  async function rest(action: "sleep" | "stop"): Promise<void> {
    await task.act(action);
    await task.settled();
  }
  async function wakeAndLook(): Promise<string> {
    await task.act("resume");
    await task.settled();
    return stateOf(task);
  }

  await test.step("working, with a message queued", async () => {
    await task.say(`${laterWork}\n$ sleep 600`);
    await task.runningCommand("sleep 600");
    await task.say("$ touch never", "queue");
    const query = { before: ++turns };
    expect(await deskhand.api.call(rewindApi.preview, { task: task.id, query })).toMatchObject({
      turns: 1,
      waiting: 1,
    });
    expect(await rewind(task, turns)).toMatchObject({ working: false, outcome: "completed", stage: "code_review" });
    expect(await stateOf(task)).toBe(before);
    expect(await task.entry(({ text }) => text === "$ touch never")).toMatchObject({
      abandoned: true,
      delivery: "withdrawn",
    });
    expect(await refusalOf(task, "--before", `${turns}`)).toContain("was abandoned");
  });

  await test.step("asleep: it stays so, and follows when it wakes", async () => {
    const number = await work(laterWork);
    await rest("sleep");
    await rewind(task, 1);
    await undo(task);
    expect(await rewind(task, number)).toMatchObject({ sandbox: { state: "sleeping", attempt: 1 } });
    expect(task.pushed("kept.txt")).toBe("one\n");
    expect((await deskhand.cli(["task", "diff", task.id])).stdout).not.toContain("new/b");
    expect(await wakeAndLook()).toBe(before);
    expect(await task.sh("cat build.log")).toBe("noise\n");
  });

  await test.step("asleep in the middle of a turn, whose changes stay readable", async () => {
    await task.say("$ echo cut > cut.txt\n$ sleep 601");
    await task.runningCommand("sleep 601");
    await rest("sleep");
    await rewind(task, ++turns);
    expect((await deskhand.cli(["task", "diff", task.id, "--turn", `${turns}`])).stdout).toContain("cut.txt");
    expect(await wakeAndLook()).toBe(before);
  });

  await test.step("stopped", async () => {
    const number = await work(laterWork);
    await rest("stop");
    expect(await rewind(task, number)).toMatchObject({ sandbox: { state: "stopped" } });
    expect(await wakeAndLook()).toBe(before);
    expect(await recalled(task)).toEqual(["early"]);
    turns++;
  });

  await test.step("what a later turn had git ignore stays, and stays ignored", async () => {
    await rewind(task, await work("$ echo vendor >> .gitignore && mkdir -p vendor/a && echo key > vendor/a/b"));
    expect(await stateOf(task)).toBe(before);
    expect(await task.sh("cat vendor/a/b")).toBe("key\n");
  });

  await test.step("in the middle of a merge, and with the checkout's history destroyed", async () => {
    const clash = "git stash -uq && git checkout -qb other HEAD^ && echo x > kept.txt && git add . && git commit -qm X";
    await rewind(task, await work(`$ ${clash} && git merge -`));
    expect(await stateOf(task)).toBe(before);
    await rewind(task, await work("$ echo stray > stray && rm -rf .git"));
    expect(await stateOf(task)).toBe(before);
  });

  await test.step("commits that upstream refused are reset", async () => {
    const hook = join(task.upstream.path, "hooks", "pre-receive");
    writeFileSync(hook, "#!/bin/sh\necho 'Not today' >&2; exit 1\n", { mode: 0o755 });
    const head = await task.sh("git rev-parse HEAD");
    const number = await work("$ git commit -qm Refused");
    rmSync(hook);
    expect(await rewind(task, number)).toMatchObject({ pushes: [] });
    expect(await task.sh("git rev-parse HEAD")).toBe(head);
    expect(`${task.upstream.git("rev-parse", task.branch)}\n`).toBe(head);
    expect(await stateOf(task)).toBe(before);
    turns = (await deskhand.json("task", "turns", task.id)).length;
  });

  await test.step("it is refused rather than lose a file that no checkpoint holds", async () => {
    const number = await work("$ truncate -s 260M video.mp4 && echo late-$((6 * 7))");
    expect(await refusalOf(task, "--before", `${number}`)).toContain("~/repos/shop/video.mp4 (it is over 250 MB)");
    expect(await task.sh("ls video.mp4")).toBe("video.mp4\n");
    expect(await recalled(task)).toEqual(["early", "late"]);
    await turn(task, "$ rm video.mp4");
    const { stderr } = await deskhand.cli(["task", "rewind", task.id, "--before", `${number + 2}`]);
    expect(stderr).toContain("Changes to ~/repos/shop/video.mp4, which the checkpoint from then leaves out.");
  });
});
