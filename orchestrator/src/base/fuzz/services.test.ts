import { Readable } from "node:stream";
import fc from "fast-check";
import { expect } from "vitest";
import { followJournal } from "../../engine/turns/journal.ts";
import { FLUSH, packet } from "../../services/git/serving/pkt-line.ts";
import { test } from "../../services/git/testing/fixture.ts";
import { takeEpoch } from "../../work/aggregate/epoch.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { createLog } from "../log.ts";
import { damaged, damagedJson, runs } from "./testing/mutate.ts";

test("the git service answers damaged pushes and LFS requests without a fault, and no ref moves", async ({ rig }) => {
  const upstream = await rig.upstream("shop.git");
  await rig.attach((await rig.httpHost({ isPublic: true })).url("shop.git"));
  const task = await rig.addTask();
  const ask = async (path, body, method = "POST") => {
    const response = await fetch(`${task.gitUrl}/shop.git/${path}`, { method, body });
    const text = await response.text();
    expect(response.status, text).toBeLessThan(500);
    return text;
  };
  const refs = () => ask("info/refs?service=git-receive-pack", undefined, "GET");
  // The first read makes the working branch.
  await ask("info/refs?service=git-upload-pack", undefined, "GET");
  const before = await refs();

  const command = (ref) => packet(`${"0".repeat(40)} ${"1".repeat(40)} ${ref}\0report-status side-band-64k\n`);
  const pushes = ["refs/heads/main", "refs/tags/v1", `refs/heads/${task.branch}`, "refs/heads/helix-specs"].map((ref) =>
    Buffer.concat([command(ref), FLUSH, Buffer.from("PACK\0\0\0\x02\0\0\0\x01junk")]),
  );
  await fc.assert(
    fc.asyncProperty(
      damaged(pushes),
      async (body) => void expect(await ask("git-receive-pack", body)).not.toMatch(/ok refs/),
    ),
    runs(60),
  );

  const oid = "a".repeat(64);
  await fc.assert(
    fc.asyncProperty(damagedJson([{ operation: "upload", objects: [{ oid, size: 5 }] }]), async (body) => {
      expect(JSON.parse(await ask("info/lfs/objects/batch", body))).toBeInstanceOf(Object);
    }),
    runs(40),
  );
  await fc.assert(
    fc.asyncProperty(damaged([`${oid}/5`]), async (rest) => {
      const path = rest
        .toString()
        .slice(0, 500)
        .split("/")
        .map((name) => encodeURIComponent(name).replaceAll(".", "_"));
      expect(await ask(`info/lfs/objects/${path.join("/")}`, "hello", "PUT")).not.toBe("");
    }),
    runs(25),
  );
  expect(await refs()).toBe(before);
  expect(await upstream.head(task.branch)).toBeNull();
});

const events = [
  { type: "text", key: "a", kind: "reply", delta: "Hello" },
  {
    type: "tool",
    key: "b",
    output: "",
    tool: { title: "ls", kind: "edit", status: "running", diffs: [{ path: "a", before: null, after: "b" }] },
  },
  { type: "question", key: "c", text: "Which?", options: ["This"] },
  { type: "answered", key: "c", messageId: null },
  { type: "checklist", text: "- [ ] a", checklist: { done: 0, total: 1, current: null } },
  { type: "startup", run: { state: "failed", exitCode: 1, tail: "no" } },
  { type: "disk", bytes: 5 },
];

// An event that failed its transaction would be replayed by every later link, and so stop the task for good.
test("no damaged event stops a journal", async ({ db }) => {
  const rig = createRig(db);
  const { id: taskId, projectId } = await rig.add(await rig.addProject());
  const caller = { taskId, projectId, epoch: await takeEpoch(db, taskId) };
  let journals = 0;
  await fc.assert(
    fc.asyncProperty(damagedJson(events.map((event) => ({ number: 1, attempt: 0, event }))), async (line) => {
      const stream = () => Readable.from([Buffer.concat([line, Buffer.from("\n")])]);
      const followed = followJournal({ ...rig, log: createLog("silent") }, { stream }, caller, `journal-${journals++}`);
      await expect(followed).resolves.toBeUndefined();
    }),
    runs(150),
  );
  expect((await rig.views.show(taskId)).latestAction).not.toBeNull();
});
