import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { checkOut } from "../../app/cli/console/working-copy.ts";
import { createWorld, manifestOf, savedFile, type World } from "../../services/checkpoints/testing/world.ts";
import { COMMIT, startReview } from "./testing/review.ts";

let world: World;
const machine = mkdtempSync(join(tmpdir(), "deskhand-checkout-"));
beforeAll(async () => {
  world = await createWorld();
});
afterAll(async () => {
  rmSync(machine, { recursive: true });
  await world.close();
});

const git = (folder: string, ...args: string[]) => execFileSync("git", ["-C", folder, ...args], { encoding: "utf8" });

async function checkOutTo(folder: string, { task, changes: { checkouts } }: Awaited<ReturnType<typeof startReview>>) {
  return checkOut(await checkouts.show(task.id), folder, ({ repository, base, head, uncommitted }) =>
    checkouts.pack(task.id, {
      repository,
      base: base ?? undefined,
      head: head ?? undefined,
      uncommitted: uncommitted ?? undefined,
    }),
  );
}

test("a checkout is on the task's branch, and what was uncommitted is uncommitted there", async () => {
  const review = await startReview(world, { app: "seq 3 > a; echo x > gone" });
  const head = await review.task.work("app", `echo done > b; ${COMMIT}; git rev-parse HEAD`);
  await review.checkpoint({ a: "one\r\ntwo\r\n", "-new é": "new\n" }, { deleted: ["gone"] });
  const folder = join(machine, "my work/app");
  await checkOutTo(folder, review);

  expect(git(folder, "branch", "--show-current")).toBe(`${review.task.branch}\n`);
  expect(git(folder, "rev-parse", "HEAD")).toBe(`${head}\n`);
  expect(git(folder, "diff", "--name-only", "origin/main...")).toBe("b\n");
  expect(git(folder, "status", "--short").split("\n")).toEqual([
    " M a",
    " D gone",
    expect.stringMatching(/^\?\? /),
    "",
  ]);
  expect(readFileSync(join(folder, "a"), "utf8")).toBe("one\r\ntwo\r\n");
  expect(git(folder, "fsck", "--no-dangling")).toBe("");
});

test("several repositories each get a folder, and one that the task has not touched is at its base", async () => {
  const review = await startReview(world, { app: "echo app > a", lib: "echo lib > l" });
  await review.task.work("app", `echo done > b; ${COMMIT}`);
  const folder = join(machine, "both");
  mkdirSync(folder);
  await checkOutTo(folder, review);
  expect(readdirSync(folder)).toEqual(["app", "lib"]);
  expect(readFileSync(join(folder, "lib/l"), "utf8")).toBe("lib\n");
  expect(git(join(folder, "lib"), "status", "--short")).toBe("");
});

test("a folder that holds anything is refused, and a download that is cut leaves nothing", async () => {
  const review = await startReview(world);
  const folder = join(machine, "mine");
  mkdirSync(folder);
  writeFileSync(join(folder, ".notes"), "mine");
  await expect(checkOutTo(folder, review)).rejects.toThrow(`${folder} is not empty`);
  expect(readdirSync(folder)).toEqual([".notes"]);

  const cut = join(machine, "cut");
  const checkout = await review.changes.checkouts.show(review.task.id);
  await expect(checkOut(checkout, cut, async () => [Buffer.from("PACK")])).rejects.toThrow("git failed");
  expect(existsSync(cut)).toBe(false);
});

test("a repository that the agent made inside the checkout is named as left out, like a file that did not fit", async () => {
  const { task, changes } = await startReview(world);
  const files = ["repos/app/site/.git/HEAD", "repos/app/site/index.html", "scratch/other/.git/HEAD"];
  const omitted = ["repos/app/video.mp4", "scratch/video.mp4"];
  await task.put(manifestOf({ files: files.map((path) => savedFile(path, "text")), omitted }), ["text"]);
  expect((await changes.checkouts.show(task.id)).leftOut).toEqual(["repos/app/video.mp4", "repos/app/site"]);
});
