import { type Member, memberApi, Role } from "@deskhand/protocol";
import { Argument, type Command } from "commander";
import type { Context } from "../console/context.ts";
import { listOr } from "../console/output.ts";

function describeMembers(members: Member[]): string {
  const rows = members.map(({ person, role, fromGroup }) => [person.name, fromGroup ? `${role} (from a group)` : role]);
  return listOr("Nobody has a role in this project. Administrators need none.", ["PERSON", "ROLE"], rows);
}

export function addMember(parent: Command, { show }: Context): void {
  const member = parent.command("member").description("Give, list and take away roles in a project");

  member
    .command("set <project> <user>")
    .addArgument(new Argument("<role>", "what they may do").choices(Role.options))
    .description(memberApi.set.summary)
    .action((project: string, person: string, role: Role) =>
      show(
        memberApi.set,
        { project, person, body: { role } },
        (set) => `${set.person.name} is a ${role} of ${project}.`,
      ),
    );

  member
    .command("list <project>")
    .description(memberApi.list.summary)
    .action((project: string) => show(memberApi.list, { project }, describeMembers));

  member
    .command("remove <project> <user>")
    .description(memberApi.remove.summary)
    .action((project: string, person: string) =>
      show(memberApi.remove, { project, person }, () => `${person} has no role in ${project} now.`),
    );
}
