import fc from "fast-check";
import { expect, test } from "vitest";
import {
  can,
  FIRST_PERSON,
  NOBODY,
  Permission,
  projectsOf,
  quickTasksOf,
  Role,
  type Subject,
  type Thing,
} from "./roles.ts";

const PROJECTS = ["shop", "blog", "constructor"];
const QUICK_TASKS = [FIRST_PERSON, "ada", "bob"].map(quickTasksOf);
const projectId = fc.constantFrom(...PROJECTS);
const permission = fc.constantFrom(...Permission.options);
const thing = fc.oneof<fc.Arbitrary<Thing>[]>(
  fc.constantFrom<Thing>("installation", "self", "account"),
  fc.record({ projectId, taskId: fc.constantFrom("one", "two", undefined) }),
);
const person: fc.Arbitrary<Subject> = fc.record({
  person: fc.constant({ id: "ada", name: "Ada" }),
  admin: fc.boolean(),
  roles: fc.dictionary(projectId, fc.constantFrom(...Role.options), { noNullPrototype: true }),
});
const only = fc.record({
  permissions: fc.uniqueArray(permission),
  projectId: fc.option(projectId, { nil: undefined }),
});
const subject = fc.tuple(person, fc.option(only, { nil: undefined })).map(([own, only]) => ({ ...own, only }));
const holds = <T extends unknown[]>(property: fc.IProperty<T>) => fc.assert(property, { seed: 1, numRuns: 2000 });

test("a token never has more than its person", () => {
  holds(
    fc.property(person, only, permission, thing, (own, only, ...asked) => {
      return !can({ ...own, only }, ...asked) || can(own, ...asked);
    }),
  );
});

test("a list holds exactly the projects that the deciding function allows", () => {
  holds(
    fc.property(subject, permission, (subject, permission) => {
      const { ids, all } = projectsOf(subject, permission);
      const allowed = [...PROJECTS, ...QUICK_TASKS].filter((projectId) => can(subject, permission, { projectId }));
      expect([...ids, ...(all ? PROJECTS : [])].toSorted()).toEqual(allowed.toSorted());
    }),
  );
});

test("Quick tasks is its person's alone, whatever their roles and whoever administers", () => {
  holds(
    fc.property(person, permission, fc.constantFrom(...QUICK_TASKS), (own, permission, projectId) => {
      const subject = { ...own, roles: { [projectId]: "maintainer" as const } };
      const isOwn = projectId === quickTasksOf("ada");
      expect(can(subject, "maintain", { projectId })).toBe(isOwn);
      expect(isOwn || !can(subject, permission, { projectId })).toBe(true);
    }),
  );
});

test("a role gives nothing outside its project", () => {
  holds(
    fc.property(subject, permission, thing, (subject, permission, thing) => {
      fc.pre(typeof thing === "string" || thing.projectId !== "shop");
      const promoted: Subject = { ...subject, roles: { ...subject.roles, shop: "maintainer" } };
      return can(promoted, permission, thing) === can(subject, permission, thing);
    }),
  );
});

test("one who is not known may do nothing, and a link may only watch its task", () => {
  const link: Subject = { ...NOBODY, only: { permissions: ["watch"], taskId: "one" } };
  holds(
    fc.property(permission, thing, (permission, thing) => {
      const isWatching = permission === "watch" && typeof thing === "object" && thing.taskId === "one";
      expect([can(NOBODY, permission, thing), can(link, permission, thing)]).toEqual([false, isWatching]);
    }),
  );
});
