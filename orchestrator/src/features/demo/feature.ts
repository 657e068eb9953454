import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Actor, installationApi, type Project, SCRIPTED_PROVIDER, type Task } from "@deskhand/protocol";
import pLimit from "p-limit";
import { assets } from "../../base/assets.ts";
import { handle } from "../../base/routes/handler.ts";
import type { Settings } from "../../base/settings/settings.ts";
import type { Once } from "../../engine/tasks/once.ts";
import type { Git } from "../../services/git/context/git.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import type { Feature } from "../../work/feature.ts";
import type { Projects } from "../projects/editing/projects.ts";
import { readManifest } from "../projects/yaml/read.ts";
import { checks, demoTask } from "./script.ts";
import { BASE_BRANCH, prepareUpstream } from "./upstream.ts";
import { wallTasks } from "./wall-script.ts";

interface Needs {
  settings: Pick<Settings, "home">;
  projects: Pick<Projects, "list" | "create" | "update">;
  workflow: Pick<Workflow, "create">;
  once: Once;
  git: Pick<Git, "refresh">;
}

/** Each request starts new tasks, making whatever they need. */
export function demo({ settings, projects, workflow, once, git }: Needs): Feature {
  const oneAtATime = pLimit(1);
  const upstream = join(settings.home, "demo", "fair-share.git");

  // A demo must cost nothing, so a project that has been given a real model is its owner's from then on.
  const isDemo = ({ repositories, settings }: Project) =>
    settings.provider === SCRIPTED_PROVIDER && repositories.some(({ url, primary }) => primary && url === upstream);

  async function createProject(others: Project[], by: Actor): Promise<Project> {
    let name = "demo";
    for (let number = 2; others.some((other) => other.name === name); number++) name = `demo-${number}`;
    const example = readManifest(await readFile(join(assets.example, "project.yaml"), "utf8"));
    const { description, guidelines, technologies } = example.settings;
    return projects.create(
      {
        name,
        repositories: [{ url: upstream, baseBranch: BASE_BRANCH }],
        settings: { description, guidelines, technologies, checks, provider: SCRIPTED_PROVIDER },
      },
      by,
    );
  }

  async function prepare(by: Actor): Promise<Project> {
    await prepareUpstream(upstream);
    const all = await projects.list();
    const existing = all.find(isDemo);
    if (!existing) return createProject(all, by);
    await git.refresh(existing.id);
    // The script goes on only when a check fails, and an earlier release's demo had none.
    return existing.settings.checks.length > 0 ? existing : projects.update(existing.id, { settings: { checks } }, by);
  }

  const startOne = (by: Actor, creationKey?: string) =>
    oneAtATime(async () => workflow.create((await prepare(by)).id, demoTask, { by, creationKey }));

  const fillWall = (by: Actor, creationKey?: string) =>
    oneAtATime(async () => {
      const { id } = await prepare(by);
      const tasks: Task[] = [];
      for (const task of wallTasks) tasks.push(await workflow.create(id, task, { by, creationKey }));
      return tasks;
    });

  const routes = [
    handle(installationApi.demo, ({ body, actor }) =>
      once.task("demo", actor, body.key, (key) => startOne(actor, key)),
    ),
    handle(installationApi.demoWall, ({ body, actor }) =>
      once.tasks("wall", actor, body.key, (key) => fillWall(actor, key)),
    ),
  ];
  return { routes };
}
