import { can, type NewToken, type Person, type Subject, type Token, tokenApi } from "@deskhand/protocol";
import { and, eq, gt, isNull, lte, or } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { conflict, notFound, UserError } from "../../base/errors.ts";
import type { Transact } from "../../base/events/transact.ts";
import { newId } from "../../base/ids.ts";
import { done, type Handler, handle } from "../../base/routes/handler.ts";
import { record } from "../../work/audit/record.ts";
import { assertCan, personOf } from "../../work/people/allowed.ts";
import { asPerson, findUser } from "../../work/people/queries.ts";
import type { Roster } from "../../work/people/roster.ts";
import { users } from "../../work/people/tables.ts";
import { findVisibleProject } from "../../work/people/visible.ts";
import { accessChanged } from "../../work/sessions/store.ts";
import { hashOf, type Keyring, newSecret } from "./keyring.ts";
import { type TokenRow, tokens } from "./tables.ts";

const present = (row: TokenRow, person: Person): Token => ({
  ...{ id: row.id, name: row.name, scope: row.scope, person, projectId: row.projectId, readOnly: row.readOnly },
  createdAt: row.createdAt.toISOString(),
  expiresAt: row.expiresAt?.toISOString() ?? null,
  usedAt: row.usedAt?.toISOString() ?? null,
});

export function tokenRoutes(db: Db, transact: Transact, keyring: Keyring, roster: Roster): Handler[] {
  /** One's own or, for an administrator, everyone's. */
  function visibleTo(subject: Subject) {
    const own = can(subject, "credentials", "installation") ? undefined : eq(tokens.userId, personOf(subject).id);
    return db
      .select({ token: tokens, person: { id: users.id, name: users.name } })
      .from(tokens)
      .innerJoin(users, eq(users.id, tokens.userId))
      .where(and(own, isNull(users.removedAt), or(isNull(tokens.expiresAt), gt(tokens.expiresAt, new Date()))))
      .orderBy(tokens.createdAt);
  }

  /** Whose it will be, and where it will reach. One that could do nothing is refused. */
  async function reachOf(subject: Subject, { user, project: named, scope, readOnly }: NewToken) {
    const self = personOf(subject);
    const isOwn = user === undefined || user === self.id || user === self.name;
    if (!isOwn) assertCan(subject, "credentials", "installation");
    const person = isOwn ? self : asPerson(await findUser(db, user));
    const holder = roster.subjectOf(person.id);
    if (scope === "metrics") {
      if (named !== undefined || readOnly) throw new UserError("bad_scope", "A token for metrics cannot be narrowed.");
      assertCan(holder, "metrics", "installation");
    }
    if (named === undefined) return { person };
    const project = await findVisibleProject(db, subject, named);
    if (can(holder, "read", { projectId: project.id })) return { person, project };
    throw conflict("no_role", `${person.name} has no role in ${project.name}. Give them one first.`);
  }

  return [
    handle(tokenApi.list, async ({ subject }) =>
      (await visibleTo(subject)).map(({ token, person }) => present(token, person)),
    ),

    handle(tokenApi.create, async ({ actor, subject, body }) => {
      const { name, scope, readOnly, seconds } = body;
      const { person, project } = await reachOf(subject, body);
      const secret = newSecret("dh");
      const expiresAt = seconds === undefined ? null : new Date(Date.now() + seconds * 1000);
      const row = await transact(async (unit) => {
        await unit.tx.delete(tokens).where(and(eq(tokens.name, name), lte(tokens.expiresAt, new Date())));
        const reach = { userId: person.id, scope, projectId: project?.id, readOnly };
        const [made] = await unit.tx
          .insert(tokens)
          .values({ id: newId(), hash: hashOf(secret), name, expiresAt, ...reach })
          .onConflictDoNothing()
          .returning();
        if (!made)
          throw conflict("name_taken", `There is a token "${name}" already. Revoke it, or choose another name.`);
        const whose = person.id === actor.person?.id ? "" : ` for ${person.name}`;
        const access = scope === "metrics" ? "access to metrics" : `${readOnly ? "read" : "full"} access`;
        const text = `Made the token "${name}"${whose}, with ${access}${project ? ` to ${project.name}` : ""}.`;
        await record(unit, "token.create", text);
        accessChanged(unit, person.id);
        return made;
      }, actor);
      keyring.add({ kind: "token", ...row });
      return { ...present(row, person), secret };
    }),

    handle(tokenApi.revoke, async ({ actor, subject, params: { token: idOrName } }) => {
      const all = await visibleTo(subject);
      const named = all.filter(({ token }) => token.name === idOrName);
      const isOwn = ({ person }: { person: Person }) => person.id === subject.person?.id;
      const exact = all.find(({ token }) => token.id === idOrName) ?? named.find(isOwn);
      if (!exact && named.length > 1) {
        throw conflict("ambiguous", `Several people have a token "${idOrName}". Name it by its id.`);
      }
      const found = exact ?? named[0];
      if (!found) throw notFound("token", idOrName);
      const { token, person } = found;
      await transact(async (unit) => {
        await unit.tx.delete(tokens).where(eq(tokens.id, token.id));
        // Before the commit, so that one whose answer is lost cannot leave the token in force.
        keyring.remove(token.id, "The token was revoked.");
        const whose = isOwn(found) ? "" : ` of ${person.name}`;
        await record(unit, "token.revoke", `Revoked the token "${token.name}"${whose}.`);
        accessChanged(unit, person.id);
      }, actor);
      return done();
    }),
  ];
}
