import * as z from "zod";
import { Person, Role, Subject } from "./roles.ts";
import { Done, may, route } from "./route.ts";

export const PersonName = z
  .string()
  .trim()
  .min(1, "A person needs a name")
  .max(100)
  .regex(/^[^\p{Cc}\p{Cs}<>]*$/u, "A name cannot hold control characters, < or >");

/** A `Subject`, so that a page can ask `can`. */
export const Me = Subject.extend({
  person: Person,
  team: z.boolean().describe("Whether the installation has more than one person"),
});
export type Me = z.infer<typeof Me>;

export const Member = z.object({
  person: Person,
  role: Role,
  fromGroup: z.boolean().describe("The role comes from a group of the sign-on provider"),
});
export type Member = z.infer<typeof Member>;

export const meApi = {
  show: route({
    method: "GET",
    path: "/me",
    summary: "Show who is calling, and their roles",
    access: may("read", "self"),
    response: Me,
  }),
};

export const memberApi = {
  list: route({
    method: "GET",
    path: "/projects/:project/members",
    summary: "List the people who have a role in a project. Administrators need none",
    access: may("read", "project"),
    response: z.array(Member),
  }),
  candidates: route({
    method: "GET",
    path: "/projects/:project/candidates",
    summary: "List the people who have no role in a project, to choose a new member from",
    access: may("maintain", "project"),
    response: z.array(Person),
  }),
  set: route({
    method: "PUT",
    path: "/projects/:project/members/:person",
    summary: "Give a person, by id or name, a role in a project",
    access: may("maintain", "project"),
    body: z.object({ role: Role }),
    response: Member,
  }),
  remove: route({
    method: "DELETE",
    path: "/projects/:project/members/:person",
    summary: "Take a person's role away, and close what they had open in the project",
    access: may("maintain", "project"),
    response: Done,
  }),
  addPerson: route({
    method: "POST",
    path: "/people",
    summary: "Add a person who has no way to sign in yet, such as one that a program's token will belong to",
    access: may("credentials", "installation"),
    body: z.object({ name: PersonName, admin: z.boolean().default(false) }),
    response: Person,
  }),
};
