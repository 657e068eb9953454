import { assignmentApi, type Person, type Task, taskApi } from "@deskhand/protocol";
import type { Command } from "commander";
import { UserError } from "../../../base/errors.ts";
import type { Context } from "../console/context.ts";
import { fields } from "../console/output.ts";

const names = (people: Person[]) => people.map(({ name }) => name).join(", ") || "nobody";

const holders = ({ assignee, reviewer }: Pick<Task, "assignee" | "reviewer">): [string, string][] => [
  ["Assignee", assignee?.name ?? "nobody"],
  ["Reviewer", reviewer?.name ?? "nobody"],
];

export function addPeople(task: Command, { output, server, show }: Context): void {
  const duties = [
    ["assign", assignmentApi.assign, "leave it to everyone in the project"],
    ["ask-review", assignmentApi.askReview, "end the request, so that reviews are the assignee's again"],
  ] as const;
  for (const [name, route, nobody] of duties) {
    task
      .command(`${name} <id> [user]`)
      .description(route.summary)
      .option("--nobody", nobody)
      .action((id: string, user: string | undefined, flags: { nobody?: boolean }) => {
        if ((user === undefined) === !flags.nobody) {
          throw new UserError("bad_person", `Give either a person's name or --nobody. "task people" has the names.`);
        }
        return show(route, { task: id, body: { person: user ?? null } }, (task) => fields(holders(task)));
      });
  }

  task
    .command("people <id>")
    .description("Show a task's assignee and reviewer, who is watching it, and who could take it")
    .action(async (id: string) => {
      const [{ assignee = null, reviewer = null }, { watching, assignable }] = await Promise.all([
        server().call(taskApi.show, { task: id }),
        server().call(assignmentApi.people, { task: id }),
      ]);
      output.result({ assignee, reviewer, watching, assignable }, () =>
        fields([
          ...holders({ assignee, reviewer }),
          ["Watching", names(watching)],
          ["Could take it", names(assignable)],
        ]),
      );
    });
}
