import * as z from "zod";
import { Reference } from "./bounds.ts";
import { can, Person, type Subject } from "./roles.ts";
import { may, route } from "./route.ts";
import { Task } from "./tasks.ts";

type Needing = Pick<Task, "projectId" | "needs" | "assignee" | "reviewer">;

/** A review is its reviewer's, and any other need the assignee's. Null: it is of everyone who works in the project. */
export function whoseNeed({ needs, assignee, reviewer }: Needing): Person | null {
  const isReview = needs?.kind === "plan_review" || needs?.kind === "code_review";
  return (isReview ? reviewer : null) ?? assignee ?? null;
}

/** Whether the task belongs in this person's Needs you. A token that only reads lists the same as its person. */
export function isNeedOf(task: Needing, { person, admin, roles }: Subject): boolean {
  if (!task.needs || !can({ person, admin, roles }, "work", task)) return false;
  const whose = whoseNeed(task);
  return whose === null || whose.id === person?.id;
}

const Someone = z.object({ person: Reference.nullable().describe("An id or a name, or null for nobody") });

export const assignmentApi = {
  people: route({
    method: "GET",
    path: "/tasks/:task/people",
    summary: "List who is watching a task, and who could be its assignee or reviewer",
    access: may("read", "task"),
    response: z.object({ watching: z.array(Person), assignable: z.array(Person) }),
  }),
  assign: route({
    method: "PUT",
    path: "/tasks/:task/assignee",
    summary: "Say whose task it is. What it needs is then in their Needs you",
    access: may("work", "task"),
    body: Someone,
    response: Task,
  }),
  askReview: route({
    method: "PUT",
    path: "/tasks/:task/reviewer",
    summary: "Ask someone to review a task's plan and changes, each time that they are ready",
    access: may("work", "task"),
    body: Someone,
    response: Task,
  }),
};
