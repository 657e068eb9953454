import { skillApi } from "@deskhand/protocol";
import { done, type Handler, handle } from "../../base/routes/handler.ts";
import type { Skills } from "./skills.ts";

export function skillRoutes(skills: Skills): Handler[] {
  return [
    handle(skillApi.list, () => skills.list()),
    handle(skillApi.show, ({ params }) => skills.show(params.skill)),
    handle(skillApi.add, ({ body, actor }) => skills.add(body, actor)),
    handle(skillApi.update, ({ params, body, actor }) => skills.offer(params.skill, body.projects, actor)),
    handle(skillApi.remove, ({ params, actor }) => skills.remove(params.skill, actor).then(done)),
    handle(skillApi.setSecret, ({ params, body, actor }) =>
      skills.setSecret(params.skill, params.name, body.value, actor),
    ),
    handle(skillApi.removeSecret, ({ params, actor }) => skills.removeSecret(params.skill, params.name, actor)),
  ];
}
