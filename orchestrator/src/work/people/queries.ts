import type { Member, Person } from "@deskhand/protocol";
import { and, type Column, desc, eq, isNotNull, isNull, or, type SQL, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { notFound } from "../../base/errors.ts";
import { members, type UserRow, users } from "./tables.ts";

export const asPerson = ({ id, name }: Person): Person => ({ id, name });

/** The person whose id is in this column, even if they have been removed. */
export const personIn = (id: Column): SQL<Person | null> =>
  sql`(select json_build_object('id', u.id, 'name', u.name) from users u where u.id = ${id})`;

export const isNamed = (name: string) => and(isNull(users.removedAt), sql`lower(${users.name}) = lower(${name})`);

/** The ids of those who have been removed, to await or to use in another statement. */
export const removedPeople = (db: Db) => db.select({ id: users.id }).from(users).where(isNotNull(users.removedAt));

/** One who has been removed is not found. */
export async function findUser(db: Db, idOrName: string): Promise<UserRow> {
  const hasId = eq(users.id, idOrName);
  const [user] = await db
    .select()
    .from(users)
    .where(or(and(hasId, isNull(users.removedAt)), isNamed(idOrName)))
    .orderBy(desc(hasId));
  if (!user) throw notFound("person", idOrName);
  return user;
}

export function membersOf(db: Db, projectId: string): Promise<Member[]> {
  return db
    .select({ person: { id: users.id, name: users.name }, role: members.role, fromGroup: members.fromGroup })
    .from(members)
    .innerJoin(users, eq(users.id, members.userId))
    .where(eq(members.projectId, projectId))
    .orderBy(sql`lower(${users.name})`);
}
