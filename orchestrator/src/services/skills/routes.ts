import { skillApi } from "@deskhand/protocol";
import { type Handler, handle } from "../../base/routes/handler.ts";
import type { Skills } from "./skills.ts";

export function skillRoutes(skills: Skills): Handler[] {
  return [
    handle(skillApi.list, () => skills.list()),
    handle(skillApi.show, ({ params }) => skills.show(params.skill)),
    // New files and new projects both change who can use a secret, so they are recorded too.
    handle(skillApi.add, async ({ body, audit }) => {
      const skill = await skills.add(body);
      await audit("skill.stored", `Stored the skill ${skill.name}.`);
      return skill;
    }),
    handle(skillApi.update, async ({ params, body, audit }) => {
      const skill = await skills.offer(params.skill, body.projects);
      const whom = skill.projects === null ? "every project" : `${skill.projects.length} chosen project(s)`;
      await audit("skill.offered", `Gave the skill ${skill.name} to ${whom}.`);
      return skill;
    }),
    handle(skillApi.remove, async ({ params, audit }) => {
      await skills.remove(params.skill);
      await audit("skill.removed", `Deleted the skill ${params.skill}, with its secrets.`);
      return { ok: true as const };
    }),
    handle(skillApi.setSecret, async ({ params, body, audit }) => {
      const skill = await skills.setSecret(params.skill, params.name, body.value);
      await audit("secret.set", `Set the secret ${params.name} of the skill ${skill.name}.`);
      return skill;
    }),
    handle(skillApi.removeSecret, async ({ params, audit }) => {
      const skill = await skills.removeSecret(params.skill, params.name);
      await audit("secret.removed", `Removed the secret ${params.name} of the skill ${skill.name}.`);
      return skill;
    }),
  ];
}
