import { expect } from "vitest";
import { sandboxes } from "../../../work/sandboxes/tables.ts";
import { pinnedRepositories } from "../../../work/tasks/repositories.ts";
import { pageOf } from "../../../work/threads/pages.ts";
import { test } from "../testing/world.ts";

test.for([
  { upstream: "renames it", steps: [["branch", "-m", "main", "trunk"]], base: "trunk" },
  { upstream: "keeps the old one", steps: [["branch", "trunk", "main"]], base: "main" },
  {
    upstream: "drops some of its commits",
    steps: [
      ["branch", "-m", "main", "trunk"],
      ["update-ref", "refs/heads/trunk", "trunk^"],
    ],
    base: "main",
  },
])("a project takes a new base, and upstream $upstream: a task is on $base", async ({ steps, base }, { world }) => {
  const app = world.upstream("app.git");
  app.push("main", { second: "2" });
  const project = await world.add({ name: "shop", repositories: [{ url: app.url }] });
  const { id } = await world.workflow.create(project.id, { start: true, skipPlan: true });
  await world.db.insert(sandboxes).values({ taskId: id });

  for (const step of steps) app.git(...step);
  await world.projects.updateRepository("shop", "app", { baseBranch: "trunk" });

  expect(await pinnedRepositories(world.db, id)).toMatchObject([{ baseBranch: base }]);
  const told = (await pageOf(world.db, id, { limit: 10 })).entries.map(({ text }) => text);
  expect(told).toEqual(base === "trunk" ? [expect.stringContaining("main of app is now trunk")] : []);
});
