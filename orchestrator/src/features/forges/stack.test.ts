import { expect, test } from "vitest";
import { people } from "../../services/forges/testing/fake.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { pinnedRepositories } from "../../work/tasks/repositories.ts";
import { deleteBranch } from "../changes/delete-branch.ts";
import { createUpdater } from "../changes/update.ts";
import { createWorld } from "./testing/world.ts";

/** Two tasks, one on the other, each with a pull request. The forge then squashes the lower one. */
async function stackOfPulls(kind: "github" | "gitlab") {
  const world = await createWorld(kind);
  const upstream = world.upstream();
  const low = await world.addTask("Add the tax");
  await low.work({ "tax.js": "1" });
  const head = await low.work({ "tax.js": "2" });
  await low.open();
  const high = await world.addTask("Show the tax", { base: low.branch });
  await upstream.git("branch", high.branch, low.branch);
  await high.work({ "receipt.js": "1" });
  await high.open();
  async function squashLow(): Promise<void> {
    await upstream.commit("main", { "tax.js": "2" }, { message: "Add the tax (#1)" });
    Object.assign(world.contents.pulls[0] ?? {}, { state: "merged" });
  }
  return { world, upstream, low, high, head, squashLow };
}

test.each(["github", "gitlab"] as const)(
  "on %s, a stacked pull request follows a squash of the one below",
  async (kind) => {
    const { world, upstream, low, high, squashLow } = await stackOfPulls(kind);
    const { contents } = world;
    expect(contents.pulls[1]).toMatchObject({
      base: low.branch,
      description: expect.stringContaining("Merge that first"),
    });
    contents.verdicts.push({ author: people.writer, verdict: "approved" });
    expect(await high.refresh()).toMatchObject({ needs: null, pullRequests: [{ review: "approved" }] });

    await squashLow();
    await upstream.git("branch", "-D", low.branch);
    expect(await low.refresh()).toMatchObject({ stage: "done" });
    expect(await createUpdater(world.common, { save: async () => {} }).restack(high.id)).toBe(true);
    await expect
      .poll(() => upstream.git("log", "--format=%s", high.branch), { timeout: 20_000 })
      .toBe("Change things\nAdd the tax (#1)\nBegin");
    expect(await high.refresh()).toMatchObject({ base: "main", stackedOn: null });
    expect(contents.pulls[1]).toMatchObject({ base: "main", state: "open" });

    Object.assign(contents.pulls[1] ?? {}, { base: "release" });
    await high.refresh();
    expect(contents.pulls[1]?.base).toBe("release");
  },
);

test("a merged branch is kept while a pull request that was opened against it is open", async () => {
  const { world, upstream, low, head, squashLow } = await stackOfPulls("github");
  await squashLow();
  await low.refresh();
  const [repository] = await pinnedRepositories(world.db, low.id);
  if (!repository) throw new Error("Nothing is pinned");
  expect(await deleteBranch(world.common, await findTask(world.db, low.id), { repository, head })).toMatch(
    /^Kept .* #2 has a pull request/,
  );
  expect(await upstream.head(low.branch)).toBe(head);
});
