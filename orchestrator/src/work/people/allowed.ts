import {
  BUILT_IN_PROJECT,
  can,
  type Permission,
  type Person,
  projectsOf,
  roleFor,
  type Subject,
  type Thing,
} from "@deskhand/protocol";
import { type Column, inArray, notLike, or, type SQL } from "drizzle-orm";
import { UserError } from "../../base/errors.ts";

export const forbidden = (message: string): UserError => new UserError("forbidden", message, { status: 403 });

/** For a route whose rule admits only people, which is any but `public` and `watch`. */
export function personOf({ person }: Subject): Person {
  if (!person) throw forbidden("Only a person who has signed in may do this.");
  return person;
}

/** The condition that keeps a list to what its caller may see. `column` holds a project's id. */
export function inProjects(subject: Subject, column: Column, permission: Permission = "read"): SQL | undefined {
  const { ids, all } = projectsOf(subject, permission);
  return or(inArray(column, ids), all ? notLike(column, `${BUILT_IN_PROJECT.id}%`) : undefined);
}

export const isAdministrator = (subject: Subject): boolean => can(subject, "administer", "installation");

/** For a thing that the subject is known to see: a refusal says that it exists. */
export function assertCan(subject: Subject, permission: Permission, thing: Thing): void {
  if (!can(subject, permission, thing)) throw forbidden(refusalOf(subject, permission, thing));
}

function refusalOf({ only, ...own }: Subject, permission: Permission, thing: Thing): string {
  if (only?.taskId !== undefined) return "A view-only link shows one task, and changes nothing.";
  if (only && !only.permissions.includes("read")) return "This token may only read metrics.";
  if (only && permission === "credentials") {
    return "A named token cannot manage tokens or make sign-in links. Use the pages, or the command on the server.";
  }
  if (only && can(own, permission, thing)) {
    return only.permissions.includes(permission) ? "This token reaches only one project." : "This token may only read.";
  }
  const role = typeof thing === "object" && roleFor(permission);
  return role
    ? `This needs the role ${role} in the project. Ask one of its maintainers.`
    : "Only an administrator may do this.";
}
