import type { ProjectSettings, StagePrompt } from "@deskhand/protocol";
import { AGENT_HOME } from "@deskhand/protocol/link";
import type { Db } from "../../base/db/db.ts";
import { introduceSkills } from "../../services/skills/queries.ts";
import { isCredited } from "../../work/people/credit.ts";
import { repositoriesOfTask } from "../../work/tasks/repositories.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import { builtIn, fillIn, fillPrompt } from "../../work/turns/templates.ts";

/** What a task's agent is told, in its project's words or else the built-in ones. */
export interface Briefing {
  /** What holds for the whole task. It is the same in every stage, since a change starts the agent program anew. */
  rules: string;
  fill(name: StagePrompt): string;
}

export async function briefingOf(db: Db, task: TaskRow, settings: ProjectSettings): Promise<Briefing> {
  const repositories = await repositoriesOfTask(db, task);
  const planFolder = `${AGENT_HOME}/specs/${task.planFolder}`;
  const values = {
    title: task.title,
    toolchain: builtIn("toolchain").trim(),
    project: [settings.description, settings.technologies.join(", ")].filter(Boolean).join("\n"),
    repositories:
      repositories
        .map(({ name, baseBranch }) => `- ${AGENT_HOME}/repos/${name} (base branch ${baseBranch})`)
        .join("\n") || `None: work in ${AGENT_HOME}/scratch.`,
    branch: task.branch ?? "none",
    planFolder,
    plan: task.skipPlan ? "This task has no plan." : `The approved plan is in ${planFolder}.`,
  };
  const fill = (name: StagePrompt) => fillPrompt(name, settings.prompts, values);
  if (task.reviewOf) return { rules: `${fillIn(builtIn("opinion"), values)}\n\n${builtIn("messages").trim()}`, fill };
  const stages: StagePrompt[] = task.skipPlan ? ["implementing"] : ["planning", "implementing"];
  const rules = [
    fill(task.branch === null ? "general" : "context"),
    repositories.some(({ continuedFrom }) => continuedFrom !== null) ? builtIn("continuing").trim() : "",
    task.branch !== null && (await isCredited(db, task.createdBy)) ? builtIn("trailers").trim() : "",
    await introduceSkills(db, task.projectId),
    builtIn("messages").trim(),
    ...(task.branch === null ? [] : stages.map((stage) => `Only while the stage is \`${stage}\`:\n${fill(stage)}`)),
  ];
  return { rules: rules.filter(Boolean).join("\n\n"), fill };
}
