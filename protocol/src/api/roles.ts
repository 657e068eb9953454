import * as z from "zod";

export const Person = z.object({ id: z.string(), name: z.string() });
export type Person = z.infer<typeof Person>;

/** The id of the first administrator, whom a migration adds. All that is older than people is theirs. */
export const FIRST_PERSON = "owner";

/**
 * Each person's own project, for tasks started from the home page. It has no repository, cannot be deleted, and is in no
 * list of projects. In a request, this id and this name mean the caller's.
 */
export const BUILT_IN_PROJECT = { id: "quick-tasks", name: "Quick tasks" } as const;

export const quickTasksOf = (personId: string): string =>
  personId === FIRST_PERSON ? BUILT_IN_PROJECT.id : `${BUILT_IN_PROJECT.id}-${personId}`;

export const isQuickTasks = (projectId: string): boolean => `${projectId}-`.startsWith(`${BUILT_IN_PROJECT.id}-`);

/** Least first. */
export const Role = z.enum(["viewer", "member", "maintainer"]);
export type Role = z.infer<typeof Role>;

/**
 * - `watch`: a task's desktop and thread, which is all that a view-only link shows.
 * - `read`: whatever else changes nothing.
 * - `comment`: say something to people, but not to an agent.
 * - `work`: start, steer, approve and merge tasks, change files, and reach into a sandbox.
 * - `maintain`: a project's settings, secrets, grants, members and view-only links.
 * - `administer`: models, forges, skills and people.
 * - `metrics`: the server's metrics.
 * - `credentials`: make or revoke a way to sign in. No named token may, or it could outlive its own revocation.
 */
export const Permission = z.enum([
  "watch",
  "read",
  "comment",
  "work",
  "maintain",
  "administer",
  "metrics",
  "credentials",
]);
export type Permission = z.infer<typeof Permission>;

/**
 * What is outside projects. `self` is the subject's own lists and uploads, which are filtered for it. `account` is
 * what is its person's across all their projects, and so is closed to a token for one.
 */
const OUTSIDE = ["installation", "self", "account"] as const;

/** What a permission is asked for. */
export type Thing = (typeof OUTSIDE)[number] | { projectId: string; taskId?: string };

export const isOutside = (about: string): about is Extract<Thing, string> => OUTSIDE.some((each) => each === about);

/** What every person may do outside projects, and each role in its project. An administrator needs no role. */
const GRANTS: Record<Role | Extract<Thing, string>, Permission[]> = {
  installation: ["read"],
  self: ["read", "comment", "work", "credentials"],
  account: ["read", "work"],
  viewer: ["watch", "read", "comment"],
  member: ["watch", "read", "comment", "work"],
  maintainer: ["watch", "read", "comment", "work", "maintain"],
};

/** Whoever asks. Ask `can` what they may do: `admin` and `roles` are the person's, and `only` may narrow them. */
export const Subject = z.object({
  person: Person.nullable().describe("Null for a view-only link, and for a caller who is not known"),
  admin: z.boolean(),
  roles: z.record(z.string(), Role).describe("By project id"),
  only: z
    .object({ permissions: z.array(Permission), projectId: z.string().optional(), taskId: z.string().optional() })
    .optional()
    .describe("What a named token or a view-only link is held to"),
});
export type Subject = z.infer<typeof Subject>;

export const NOBODY: Subject = { person: null, admin: false, roles: {} };

/** To each person, the id and the name of Quick tasks mean their own. */
export function meantBy({ person }: Subject, idOrName: string): string {
  const isAlias = idOrName === BUILT_IN_PROJECT.id || idOrName === BUILT_IN_PROJECT.name;
  return isAlias && person ? quickTasksOf(person.id) : idOrName;
}

/** The one function that decides. */
export function can({ person, admin, roles, only }: Subject, permission: Permission, thing: Thing): boolean {
  if (only && !only.permissions.includes(permission)) return false;
  if (only?.taskId !== undefined) return typeof thing === "object" && thing.taskId === only.taskId;
  if (!person) return false;
  if (thing === "account" && only?.projectId !== undefined) return false;
  if (typeof thing === "string") return GRANTS[thing].includes(permission) || (admin && only?.projectId === undefined);
  if (only?.projectId !== undefined && only.projectId !== thing.projectId) return false;
  // Nobody else has a role there, not even an administrator.
  if (isQuickTasks(thing.projectId)) {
    return thing.projectId === quickTasksOf(person.id) && (admin || GRANTS.maintainer.includes(permission));
  }
  const role = Object.hasOwn(roles, thing.projectId) ? roles[thing.projectId] : undefined;
  return admin || (role !== undefined && GRANTS[role].includes(permission));
}

/** `can` for lists: the projects in which the subject has the permission. `all` adds every one but Quick tasks. */
export function projectsOf(subject: Subject, permission: Permission = "read"): { ids: string[]; all: boolean } {
  const { person, roles, only } = subject;
  const allows = (projectId: string) => can(subject, permission, { projectId });
  if (only?.projectId !== undefined) return { ids: [only.projectId].filter(allows), all: false };
  // No project has the empty id, so only one who needs no role passes.
  const all = allows("");
  return {
    ids: [...(person ? [quickTasksOf(person.id)] : []), ...(all ? [] : Object.keys(roles))].filter(allows),
    all,
  };
}

/** The least role that has a permission in a project. */
export function roleFor(permission: Permission): Role | undefined {
  return Role.options.find((role) => GRANTS[role].includes(permission));
}
