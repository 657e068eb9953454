import { expect } from "vitest";
import { SPECS_REF } from "./context/git.ts";
import { test } from "./testing/fixture.ts";

const SCRIPT = ".helix/startup.sh";

test("the first commit makes an orphan branch upstream, and later ones are serialised", async ({ rig }) => {
  const upstream = await rig.upstream("shop.git");
  const repository = await rig.attach(upstream.path);
  const commit = (files: Record<string, string | null>) =>
    rig.git.commitSpecs(repository, { files, message: "-m Save" });
  const first = await commit({ [SCRIPT]: "true\n" });
  expect(await upstream.git("log", "--format=%H %an %s", "helix-specs")).toBe(`${first} Deskhand Test -m Save`);
  expect(await upstream.git("ls-tree", "-r", "helix-specs")).toMatch(/^100755 blob \w+\t.helix\/startup.sh$/);
  expect(await commit({ [SCRIPT]: "true\n" })).toBe(first);

  await Promise.all([commit({ a: "" }), commit({ b: "b" }), commit({ [SCRIPT]: null })]);
  expect(await upstream.git("ls-tree", "-r", "--name-only", "helix-specs")).toBe("a\nb");
  await expect(commit({ "../c": "c" })).rejects.toThrow("not a path");
});

test("a save that loses a race is checked again, and one that upstream refuses leaves no trace", async ({ rig }) => {
  const upstream = await rig.upstream("shop.git");
  const repository = await rig.attach(upstream.path);
  const seen: (string | null)[] = [];
  let theirs = "";
  const check = async (head: string | null) => {
    seen.push(head);
    theirs ||= await upstream.commit("helix-specs", { theirs: "t" });
  };
  const head = await rig.git.commitSpecs(repository, { files: { ours: "o" }, message: "Save", check });
  expect(seen).toEqual([null, theirs]);
  expect(await upstream.git("ls-tree", "--name-only", "helix-specs")).toBe("ours\ntheirs");

  const change = { files: { late: "l" }, message: "Save" };
  const stale = () => Promise.reject(new Error("It has changed"));
  await expect(rig.git.commitSpecs(repository, { ...change, check: stale })).rejects.toThrow("It has changed");
  await upstream.onPush("echo Not today; exit 1");
  await expect(rig.git.commitSpecs(repository, change)).rejects.toThrow("Not today");
  expect(await rig.git.resolve(repository, SPECS_REF)).toBe(head);
});

test("a task changes only its own plan, and never history", async ({ rig }) => {
  const upstream = await rig.upstream("shop.git");
  const older = await upstream.commit("helix-specs", { [SCRIPT]: "old\n" });
  const base = await upstream.commit("helix-specs", { [SCRIPT]: "true\n" });
  await rig.attach(upstream.path);
  await rig.attach((await rig.upstream("second.git")).path);
  const task = await rig.addTask();
  const specs = await task.clone("shop", "helix-specs");
  const plan = `${task.planFolder}/design.md`;
  const refused = async (reason: string) => {
    await expect(specs.git("push", "--force")).rejects.toThrow(reason);
    await specs.git("reset", "--hard", base);
  };

  await specs.commit({ [plan]: "d", [SCRIPT]: "false\n" });
  await refused(`this push changes "${SCRIPT}"`);
  await specs.commit({ [`${task.planFolder}-2/design.md`]: "d" });
  await refused("may change only");
  await specs.commit({ hidden: "h" });
  await specs.git("revert", "HEAD");
  await refused('this push changes "hidden"');
  const undoing = await specs.git("commit-tree", `${older}^{tree}`, "-p", older, "-p", base, "-m", "Merge");
  await specs.git("reset", "--hard", undoing);
  await refused(`this push changes "${SCRIPT}"`);
  await specs.git("reset", "--hard", older);
  await specs.commit({ [plan]: "d" });
  await refused("may not rewrite the history");
  const second = await task.clone("second", "helix-specs");
  await second.commit({ [plan]: "d" });
  await expect(second.git("push", "origin", "HEAD")).rejects.toThrow("no plan folder");
  expect(await upstream.head("helix-specs")).toBe(base);

  // The merge that a plain `git pull` makes is fine.
  await specs.commit({ [plan]: "d" });
  await upstream.commit("helix-specs", { [SCRIPT]: "newer\n" });
  await rig.git.refresh(rig.projectId);
  await specs.git("pull", "--no-rebase");
  await specs.git("push");
  await expect.poll(task.pushes).toEqual([]);
  expect(await upstream.read("helix-specs", plan)).toBe("d");
});

test("plans and edits made during an outage join what upstream got meanwhile, and keep their commits", async ({
  rig,
}) => {
  const upstream = await rig.upstream("shop.git");
  const host = await rig.httpHost({ token: "first" });
  const repository = await rig.attach(host.url("shop.git"), { credential: { kind: "token", token: "first" } });
  const task = await rig.addTask();
  const [design, checklist] = [`${task.planFolder}/design.md`, `${task.planFolder}/tasks.md`];
  host.token = "second";
  const specs = await task.clone("shop", "helix-specs");
  const pushed = await specs.commit({ [design]: "agent", [checklist]: "agent" });
  await specs.git("push", "origin", "HEAD");
  const edited = await rig.git.commitSpecs(repository, {
    files: { [design]: "edited" },
    message: "Edit",
    taskId: task.id,
  });
  await expect.poll(task.states).toEqual(["needs_credential"]);
  expect(await rig.git.readFile(repository, SPECS_REF, design)).toBe("edited");

  const theirs = await upstream.commit("helix-specs", { [SCRIPT]: "true\n", [checklist]: "person" });
  await rig.replaceCredential(repository, { kind: "token", token: "second" });
  await expect.poll(task.pushes).toEqual([]);
  const texts = await Promise.all([design, checklist, SCRIPT].map((path) => upstream.read("helix-specs", path)));
  expect(texts).toEqual(["edited", "person", "true\n"]);
  expect((await upstream.git("rev-list", "helix-specs")).split("\n")).toEqual(
    expect.arrayContaining([pushed, edited, theirs]),
  );
});
