import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createWorld, type World } from "../../services/checkpoints/testing/world.ts";
import { COMMIT, startReview } from "./testing/review.ts";

let world: World;
beforeAll(async () => {
  world = await createWorld();
});
afterAll(() => world.close());

const Branch = fc.constantFrom("main", "release");
const Step = fc.oneof(
  fc.record({ do: fc.constant("set the base"), branch: Branch }),
  fc.record({ do: fc.constantFrom("push to", "rewrite"), branch: Branch }),
  { weight: 2, arbitrary: fc.record({ do: fc.constantFrom("push to the task", "rewrite the task") }) },
  { weight: 2, arbitrary: fc.record({ do: fc.constantFrom("diff", "list", "fetch") }) },
  fc.record({ do: fc.constant("merge") }),
);
const Story = fc.record({
  base: Branch,
  method: fc.constantFrom("merge", "squash"),
  steps: fc.array(Step, { minLength: 4, maxLength: 7 }),
});

const lines = (text: string) => text.split("\n").filter(Boolean).sort();

/** Each commit adds one file, and has that file's name as its subject. So a diff's files name its commits. */
const add = (name: string, flags = "") => `echo ${name} > ${name}; git add -A; git commit -q ${flags} -m ${name}`;

test("whatever happens around a review, the commits that land are those last shown, on the pinned branch", async () => {
  const seen = new Set<string>();
  const property = fc.asyncProperty(Story, async ({ base, method, steps }) => {
    const { project, task, changes, diff, listed, pushed } = await startReview(world, undefined, async (project) => {
      await project.outside("app", `git switch -qc release; ${add("old")}; git push -q origin HEAD`);
      await project.outside("app", `git switch -q main; echo new > new; ${COMMIT}`);
      await project.setBase("app", base);
    });
    await task.work("app", `${add("mine")}; git push -q origin HEAD`);
    await pushed();
    const other = base === "main" ? "release" : "main";
    const upstream = (script: string) => project.upstream("app", script);
    let made = 0;
    const push = (branch: string, flags = "") =>
      project.unseen(
        "app",
        `git fetch -q; git switch -q --detach origin/${branch}; ${flags && "git rm -q $(git log -1 --format= --name-only);"}
         ${add(`c${++made}`, flags)}; git push -qf origin HEAD:refs/heads/${branch}`,
      );

    let shown: { files: string[]; heads?: Record<string, string> } = { files: [] };
    let stale = false;
    async function review(how: "diff" | "list"): Promise<void> {
      if (how === "diff") {
        shown = { files: lines(((await diff()).match(/(?<=^\+)\w+/gm) ?? []).join("\n")) };
        stale = false;
      } else {
        const { files, head, baseBranch } = await listed();
        expect(baseBranch).toBe(base);
        shown = { files: files.map(({ path }) => path).sort(), heads: { app: head ?? "" } };
      }
    }

    /** False if it was refused. */
    async function merge(): Promise<boolean> {
      const [before, untouched] = [await upstream(`git rev-parse ${base}`), await upstream(`git rev-parse ${other}`)];
      const refusal = await changes.merge(task.id, { method, heads: shown.heads }).then(
        () => null,
        (error: unknown) => error,
      );
      expect(await upstream(`git rev-parse ${other}`)).toBe(untouched);
      seen.add(refusal ? "refused" : `landed ${shown.files.length > 1 ? "with others' commits" : "alone"}`);
      if (refusal) {
        expect([refusal, stale]).toMatchObject([{ code: "head_moved" }, true]);
        expect(await upstream(`git rev-parse ${base}`)).toBe(before);
        return false;
      }
      expect(lines(await upstream(`git diff --name-only ${before} ${base}`))).toEqual(shown.files);
      // A squash lists the subjects of the commits that it stands for.
      const messages = await upstream(`git log --no-merges --format=%B ${before}..${base}`);
      expect(lines(messages.match(/(?<=^|^\* )\w+$/gm)?.join("\n") ?? "")).toEqual(shown.files);
      return true;
    }

    await review("diff");
    for (const step of steps) {
      if (step.do === "set the base") await project.setBase("app", step.branch);
      else if (step.do === "push to") await push(step.branch);
      else if (step.do === "rewrite") await push(step.branch, "--amend");
      else if (step.do === "fetch") await world.git.refresh(project.id);
      else if (step.do === "diff" || step.do === "list") await review(step.do);
      else if (step.do === "merge") {
        if (await merge()) return;
      } else {
        await push(task.branch, step.do === "rewrite the task" ? "--amend" : "");
        stale = true;
      }
    }
    if (await merge()) return;
    await review("diff");
    expect(await merge()).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 12, endOnFailure: true });
  expect([...seen].sort()).toEqual(["landed alone", "landed with others' commits", "refused"]);
}, 180_000);
