import { type Discussion, type Person, type Task, taskPath } from "@deskhand/protocol";
import type { Unit } from "../../base/events/transact.ts";
import { tellPerson } from "../../work/people/tell.ts";

/** Tells the assignee, the reviewer and those who have spoken in the discussion of its newest comment. */
export function tellOfComment(unit: Unit, task: Task, { place, comments }: Discussion, author: Person): void {
  const concerned = [task.assignee, task.reviewer, ...comments.map((comment) => comment.author)];
  for (const userId of new Set(concerned.flatMap((person) => person?.id ?? []))) {
    if (userId === author.id) continue;
    tellPerson(unit, {
      userId,
      projectId: task.projectId,
      title: `${author.name} commented on #${task.number} ${task.title}`,
      text: comments.at(-1)?.text ?? "",
      path: `${taskPath(task.id)}/${place.on}`,
    });
  }
}
