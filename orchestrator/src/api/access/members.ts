import { can, meApi, memberApi } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import type { Transact } from "../../base/events/transact.ts";
import { done, type Handler, handle } from "../../base/routes/handler.ts";
import { personOf } from "../../work/people/allowed.ts";
import { asPerson, membersOf } from "../../work/people/queries.ts";
import type { Roster } from "../../work/people/roster.ts";
import { addPerson, setRole, takeRole } from "../../work/people/store.ts";
import { findProject } from "../../work/projects/queries.ts";

export function memberRoutes(db: Db, transact: Transact, roster: Roster): Handler[] {
  const idOf = async (project: string) => (await findProject(db, project)).id;
  return [
    handle(meApi.show, async ({ subject }) => ({
      ...subject,
      // A token for one project does not learn of its person's others.
      roles: Object.fromEntries(
        Object.entries(subject.roles).filter(([projectId]) => can(subject, "read", { projectId })),
      ),
      person: personOf(subject),
      team: roster.everyone().length > 1,
    })),
    handle(memberApi.list, async ({ params }) => membersOf(db, await idOf(params.project))),
    handle(memberApi.candidates, async ({ params }) => {
      const taken = new Set((await membersOf(db, await idOf(params.project))).map(({ person }) => person.id));
      const others = roster.everyone().filter(({ id }) => !taken.has(id));
      return others.map(asPerson).toSorted((a, b) => a.name.localeCompare(b.name));
    }),
    handle(memberApi.set, async ({ actor, params, body }) => {
      const projectId = await idOf(params.project);
      return transact((unit) => setRole(unit, projectId, params.person, body.role), actor);
    }),
    handle(memberApi.remove, async ({ actor, params }) => {
      const projectId = await idOf(params.project);
      await transact((unit) => takeRole(unit, projectId, params.person), actor);
      return done();
    }),
    handle(memberApi.addPerson, async ({ actor, body }) =>
      asPerson(await transact((unit) => addPerson(unit, body), actor)),
    ),
  ];
}
