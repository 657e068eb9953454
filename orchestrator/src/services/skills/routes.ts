import { can, meantBy, type Skill, type Subject, skillApi } from "@deskhand/protocol";
import { notFound } from "../../base/errors.ts";
import { done, type Handler, handle } from "../../base/routes/handler.ts";
import { isAdministrator } from "../../work/people/allowed.ts";
import type { Skills } from "./skills.ts";

/** Names only the projects that the subject may see. */
function seenBy<Shown extends Skill>(subject: Subject, skill: Shown): Shown {
  return { ...skill, projects: skill.projects?.filter((projectId) => can(subject, "read", { projectId })) ?? null };
}

/** A skill that only other people's projects get is known only to administrators. */
const isKnown = (subject: Subject, seen: Skill) => seen.projects?.length !== 0 || isAdministrator(subject);

export function skillRoutes(skills: Skills): Handler[] {
  /** An administrator's list cannot name other people's Quick tasks, so it does not take the skill from them. */
  async function offeredTo(subject: Subject, name: string, projects: string[] | null): Promise<string[] | null> {
    if (projects === null) return null;
    const hidden = (await skills.show(name)).projects?.filter((projectId) => !can(subject, "read", { projectId }));
    return [...projects.map((project) => meantBy(subject, project)), ...(hidden ?? [])];
  }

  return [
    handle(skillApi.list, async ({ subject }) =>
      (await skills.list()).map((skill) => seenBy(subject, skill)).filter((skill) => isKnown(subject, skill)),
    ),
    handle(skillApi.show, async ({ params, subject }) => {
      const skill = seenBy(subject, await skills.show(params.skill));
      if (!isKnown(subject, skill)) throw notFound("skill", params.skill);
      return skill;
    }),
    handle(skillApi.add, async ({ body, actor, subject }) => {
      const projects = body.projects?.map((project) => meantBy(subject, project)) ?? body.projects;
      return seenBy(subject, await skills.add({ ...body, projects }, actor));
    }),
    handle(skillApi.update, async ({ params: { skill }, body, actor, subject }) =>
      seenBy(subject, await skills.offer(skill, await offeredTo(subject, skill, body.projects), actor)),
    ),
    handle(skillApi.remove, ({ params, actor }) => skills.remove(params.skill, actor).then(done)),
    handle(skillApi.setSecret, async ({ params, body, actor, subject }) =>
      seenBy(subject, await skills.setSecret(params.skill, params.name, body.value, actor)),
    ),
    handle(skillApi.removeSecret, async ({ params, actor, subject }) =>
      seenBy(subject, await skills.removeSecret(params.skill, params.name, actor)),
    ),
  ];
}
