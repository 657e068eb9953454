import { isQuickTasks, type Member, type Role } from "@deskhand/protocol";
import { and, eq, isNull, ne, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { conflict } from "../../base/errors.ts";
import type { Unit } from "../../base/events/transact.ts";
import { newId } from "../../base/ids.ts";
import { record } from "../audit/record.ts";
import { ensureQuickTasks } from "../projects/built-in.ts";
import { asPerson, findUser, isNamed, membersOf } from "./queries.ts";
import { members, type UserRow, users } from "./tables.ts";

// The only writers of people and roles. The roster follows their facts, so each is in force once its transaction ends.

type Details = Partial<Pick<UserRow, "name" | "email" | "admin">>;

/** Puts these changes in one order, so that two administrators cannot each demote the other. */
export async function lockPeople(tx: Db): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext('deskhand:people'))`);
}

async function lockUser(tx: Db, idOrName: string): Promise<UserRow> {
  await lockPeople(tx);
  return findUser(tx, idOrName);
}

function announce(unit: Unit, user: UserRow): UserRow {
  unit.announce({ type: "person.changed", person: asPerson(user), admin: user.admin, removed: !!user.removedAt });
  return user;
}

async function assertFree(tx: Db, { id, name }: UserRow): Promise<void> {
  if ((await tx.$count(users, and(isNamed(name), ne(users.id, id)))) === 0) return;
  throw conflict("name_taken", `Someone is called "${name}" already. Choose another name.`);
}

async function assertOtherAdmin(tx: Db, { id, name }: UserRow): Promise<void> {
  if ((await tx.$count(users, and(users.admin, isNull(users.removedAt), ne(users.id, id)))) > 0) return;
  throw conflict("last_admin", `${name} is the only administrator. Make someone else one first.`);
}

export async function addPerson(unit: Unit, details: Details & { name: string }): Promise<UserRow> {
  const { name, email = null, admin = false } = details;
  const user = { id: newId(), name, email, admin, removedAt: null, createdAt: new Date() };
  await lockPeople(unit.tx);
  await assertFree(unit.tx, user);
  await unit.tx.insert(users).values(user);
  await ensureQuickTasks(unit.tx, user.id);
  await record(unit, "person.add", `Added ${name}${admin ? ", as an administrator" : ""}.`);
  return announce(unit, user);
}

export async function changePerson(unit: Unit, idOrName: string, details: Details): Promise<UserRow> {
  const was = await lockUser(unit.tx, idOrName);
  const { name = was.name, email = was.email, admin = was.admin } = details;
  const user = { ...was, name, email, admin };
  await assertFree(unit.tx, user);
  if (was.admin && !admin) await assertOtherAdmin(unit.tx, was);
  await unit.tx.update(users).set({ name, email, admin }).where(eq(users.id, was.id));
  if (name !== was.name) await record(unit, "person.rename", `Renamed ${was.name} to ${name}.`);
  if (admin !== was.admin) {
    await record(unit, "person.admin", `${name} is ${admin ? "now" : "no longer"} an administrator.`);
  }
  return announce(unit, user);
}

export async function removePerson(unit: Unit, idOrName: string): Promise<UserRow> {
  const was = await lockUser(unit.tx, idOrName);
  if (was.admin) await assertOtherAdmin(unit.tx, was);
  const gone = { admin: false, removedAt: new Date() };
  await unit.tx.update(users).set(gone).where(eq(users.id, was.id));
  await unit.tx.delete(members).where(eq(members.userId, was.id));
  await record(unit, "person.remove", `Removed ${was.name}.`);
  return announce(unit, { ...was, ...gone });
}

const membership = (projectId: string, userId: string) =>
  and(eq(members.projectId, projectId), eq(members.userId, userId));

export async function setRole(
  unit: Unit,
  projectId: string,
  idOrName: string,
  role: Role,
  { fromGroup = false } = {},
): Promise<Member> {
  if (isQuickTasks(projectId)) {
    throw conflict("built_in", "Quick tasks is one person's own, and has no members. Share a project instead.");
  }
  const person = asPerson(await lockUser(unit.tx, idOrName));
  const [was] = await unit.tx.delete(members).where(membership(projectId, person.id)).returning();
  await unit.tx.insert(members).values({ projectId, userId: person.id, role, fromGroup });
  if (was?.role !== role) await record(unit, "member.set", `Made ${person.name} a ${role}.`, { project: projectId });
  unit.announce({ type: "role.changed", person, projectId, role });
  return { person, role, fromGroup };
}

/** Taking a role that the person does not have is no error. */
export async function takeRole(unit: Unit, projectId: string, idOrName: string): Promise<void> {
  const person = asPerson(await lockUser(unit.tx, idOrName));
  const [was] = await unit.tx.delete(members).where(membership(projectId, person.id)).returning();
  if (was)
    await record(unit, "member.remove", `Took the role ${was.role} from ${person.name}.`, { project: projectId });
  unit.announce({ type: "role.changed", person, projectId, role: null });
}

/** For a project that is being deleted, under `lockPeople`. */
export async function takeAllRoles(unit: Unit, projectId: string): Promise<void> {
  for (const { person } of await membersOf(unit.tx, projectId)) {
    unit.announce({ type: "role.changed", person, projectId, role: null });
  }
  await unit.tx.delete(members).where(eq(members.projectId, projectId));
}
