import { Role } from "@deskhand/protocol";
import { and, eq, isNull } from "drizzle-orm";
import { storable } from "../../base/db/text.ts";
import type { Unit } from "../../base/events/transact.ts";
import { changePerson, setRole, takeRole } from "../../work/people/store.ts";
import { members, type UserRow, users } from "../../work/people/tables.ts";
import type { Stored } from "./store.ts";
import { identities } from "./tables.ts";

async function markGroupAdmin({ tx }: Unit, userId: string, madeAdmin: boolean): Promise<void> {
  await tx.update(identities).set({ madeAdmin }).where(eq(identities.userId, userId));
}

/** Whether they are an administrator has been decided by hand. */
export const forgetGroupAdmin = (unit: Unit, userId: string): Promise<void> => markGroupAdmin(unit, userId, false);

const rulesFor = (groups: string[], { groups: rules }: Stored) => rules.filter(({ group }) => groups.includes(group));

/** At a sign-in, with the groups that the provider gave. */
export async function followGroups(unit: Unit, user: UserRow, groups: string[], provider: Stored): Promise<void> {
  await unit.tx
    .update(identities)
    .set({ groups: groups.map((group) => storable(group)) })
    .where(eq(identities.userId, user.id));
  await applyGroups(unit, user, rulesFor(groups, provider));
}

/** Takes what the rules no longer give. It gives nothing, since a person may have left a group since their sign-in. */
export async function narrowToRules(unit: Unit, provider: Stored): Promise<void> {
  const roles = await unit.tx.select().from(members);
  const people = await unit.tx
    .select({ user: users, groups: identities.groups })
    .from(identities)
    .innerJoin(users, and(eq(users.id, identities.userId), isNull(users.removedAt)));
  for (const { user, groups } of people) {
    const kept = rulesFor(groups, provider).flatMap((rule) => {
      if (rule.role === "admin") return user.admin ? rule : [];
      const held = roles.find(({ userId, projectId }) => userId === user.id && projectId === rule.projectId);
      const lower = held && Role.options.find((role) => role === held.role || role === rule.role);
      return lower ? { ...rule, role: lower } : [];
    });
    await applyGroups(unit, user, kept);
  }
}

/** Gives a person what these rules give, and takes what other groups gave. What was given by hand stays as it is. */
export async function applyGroups(unit: Unit, user: UserRow, rules: Stored["groups"]): Promise<void> {
  const { tx } = unit;
  const wanted = new Map<string, Role>();
  // Least first, so that the highest stays.
  for (const role of Role.options)
    for (const rule of rules) if (rule.role === role && rule.projectId) wanted.set(rule.projectId, role);

  for (const { projectId, role, fromGroup } of await tx.select().from(members).where(eq(members.userId, user.id))) {
    if (fromGroup && !wanted.has(projectId)) await takeRole(unit, projectId, user.id);
    if (!fromGroup || wanted.get(projectId) === role) wanted.delete(projectId);
  }
  for (const [projectId, role] of wanted) await setRole(unit, projectId, user.id, role, { fromGroup: true });

  const admin = rules.some(({ role }) => role === "admin");
  if (admin === user.admin) return;
  if (!admin) {
    const fromGroup = await tx.$count(identities, and(eq(identities.userId, user.id), identities.madeAdmin));
    const admins = await tx.$count(users, and(users.admin, isNull(users.removedAt)));
    if (fromGroup === 0 || admins === 1) return;
  }
  await changePerson(unit, user.id, { admin });
  await markGroupAdmin(unit, user.id, admin);
}
