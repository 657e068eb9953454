import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createWorld, type World } from "../../services/checkpoints/testing/world.ts";
import { add, type Review, stackOn, startReview } from "./testing/review.ts";

let world: World;
beforeAll(async () => {
  world = await createWorld();
});
afterAll(() => world.close());

const Method = fc.constantFrom("merge", "squash");
const Step = fc.record({
  do: fc.constantFrom("commit", "amend", "update", "update", "push to main", "review", "merge", "merge"),
  at: fc.nat(2),
  method: Method,
  deleteBranch: fc.boolean(),
});
const Story = fc.record({ steps: fc.array(Step, { minLength: 5, maxLength: 8 }), method: Method });

const lines = (text: string) => text.split("\n").filter(Boolean).sort();

/** Each commit adds one file, and has that file's name as its subject. `own` is what the task has committed. */
type Layer = Review & { own: string[]; done?: true; shown?: Awaited<ReturnType<Review["listed"]>> };

test("whatever happens in a stack of three, each task lands after those below, with only the commits shown", async () => {
  const seen = new Set<string>();
  const property = fc.asyncProperty(Story, async ({ steps, method }) => {
    let made = 0;
    const stack: Layer[] = [];
    const sync = ({ task }: Layer) => `git fetch -q; git reset -q --hard origin/${task.branch}`;
    for (let height = 0; height < 3; height++) {
      const below = stack.at(-1);
      const layer = { ...(await (below ? stackOn(world, below) : startReview(world))), own: [`c${++made}`] };
      await layer.task.work("app", add(`c${made}`));
      stack.push(layer);
    }
    const upstream = async (script: string) => (await stack[0]?.project.upstream("app", script)) ?? "";

    async function review(layer: Layer): Promise<void> {
      layer.shown = await layer.listed();
      expect(layer.shown.files.map(({ path }) => path).sort()).toEqual(layer.own.toSorted());
    }

    async function merge(layer: Layer, how: { method: "merge" | "squash"; deleteBranch: boolean }): Promise<void> {
      if (!layer.shown) await review(layer);
      const { head = null, baseBranch = "", files = [], commits = [] } = layer.shown ?? {};
      const before = await upstream("git rev-parse main");
      const moved = (await layer.listed()).head !== head;
      const request = { ...how, heads: { app: head ?? "" }, bases: { app: baseBranch } };
      const code = await layer.changes.merge(layer.task.id, request).then(
        () => "landed",
        (error: { code?: string }) => error.code ?? Promise.reject(error),
      );
      seen.add(code);
      const waits = stack.slice(0, stack.indexOf(layer)).some(({ done }) => !done);
      expect(code).toBe(waits ? "stacked" : baseBranch !== "main" ? "base_changed" : moved ? "head_moved" : "landed");
      const landed = code === "landed";
      expect(lines(await upstream(`git diff --name-only ${before} main`))).toEqual(
        landed ? files.map(({ path }) => path).sort() : [],
      );
      if (!landed) return;
      layer.done = true;
      const own = how.method === "merge" ? commits.map(({ id }) => id) : [];
      expect(lines(await upstream(`git rev-list ${before}..main`))).toEqual(
        [...own, await upstream("git rev-parse main")].sort(),
      );
    }

    for (const step of steps) {
      const open = stack.filter(({ done }) => !done);
      const layer = open[step.do === "merge" && step.at > 0 ? step.at - 1 : step.at % open.length] ?? open[0];
      if (!layer) return;
      const name = `c${++made}`;
      if (step.do === "push to main") await layer.project.unseen("app", `git pull -q origin main; ${add(name)}`);
      else if (step.do === "review") await review(layer);
      else if (step.do === "merge") await merge(layer, step);
      else if (step.do === "update")
        for (const { result } of await layer.changes.update(layer.task.id)) seen.add(result);
      else if (step.do === "commit" || (await layer.listed()).commits.at(-1)?.merge) {
        await layer.task.work("app", `${sync(layer)}; ${add(name)}`);
        layer.own.push(name);
      } else {
        const rename = `git mv ${layer.own.pop()} ${name}; git commit -q --amend -m ${name}`;
        await layer.task.work("app", `${sync(layer)}; ${rename}; git push -qf origin HEAD`);
        layer.own.push(name);
      }
    }
    for (const layer of stack.filter(({ done }) => !done)) {
      await review(layer);
      await merge(layer, { method, deleteBranch: true });
    }
    expect(stack.map(({ done }) => done)).toEqual([true, true, true]);
  });
  await fc.assert(property, { seed: 1, numRuns: 5, endOnFailure: true });
  expect([...seen]).toEqual(expect.arrayContaining(["landed", "stacked", "merged"]));
}, 300_000);
