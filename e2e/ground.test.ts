// A spare's or an environment's checkouts against the real git service, with no container.

import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { createWorkspace } from "../desktop-image/src/worker/workspace/workspace.ts";
import { author, createWorld, shell, type World } from "../orchestrator/src/services/checkpoints/testing/world.ts";
import { startDesk } from "./testing/desk.ts";

let world: World;
beforeAll(async () => {
  world = await createWorld();
  vi.stubEnv("HOME", world.folder);
});
afterAll(() => world.close());

const STATE = `git status --short; git submodule status | cut -d'(' -f1; git config --local --get-regexp '^(submodule|lfs)' | sort
  ls .git/modules; grep -r . --exclude=.git --exclude-dir=.git --exclude-dir=deps | sort`;

test("submodules and large files follow the base branch as they would in a fresh clone", async () => {
  const project = await world.addProject({
    app: "git lfs install --local; git lfs track '*.bin'; echo one | tee changed.bin > same.bin",
    lib: "echo first > lib; echo deps > .gitignore",
  });
  const add = (path: string) => `git -c protocol.file.allow=always submodule -q add ../lib.git ${path}`;
  const push = "git add -A; git commit -qm Change; git push -q origin main";
  await project.outside("app", `${["moved", "dropped", "flattened"].map(add).join("; ")}; ${push}`);
  const { gitUrl } = await project.addTask();
  const home = await world.newFolder();
  const assignment = { repositories: project.repositories, author, files: [], branch: null, planFolder: null };
  const spare = createWorkspace({ assignment, home, emit() {}, gitUrl });
  await spare.ground();
  const times = "stat -c %y same.bin moved/.gitignore moved/deps";
  const before = await shell(spare.directory, `mkdir moved/deps; touch moved/deps/a; ${times}`);

  await project.outside("lib", `echo second > lib; ${push}`);
  await project.outside(
    "app",
    `git -C moved pull -q; git rm -q dropped flattened; mkdir flattened; echo plain > flattened/file
     ${add("added")}; echo two > changed.bin; ${push}`,
  );
  const task = await project.addTask();
  const [moved, fresh] = [await startDesk(world, task, project, { home }), await startDesk(world, task, project)];
  expect([...moved.notices, ...fresh.notices]).toEqual([]);
  expect(await moved.run("cat changed.bin same.bin moved/lib added/lib")).toBe("two\none\nsecond\nsecond");
  expect(await moved.run(STATE)).toBe(await fresh.run(STATE));
  expect(await moved.run(times)).toBe(before);
});
