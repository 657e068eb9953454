import { MailAddress, type Person } from "@deskhand/protocol";
import { and, eq, isNotNull, isNull, ne, or, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import type { Unit } from "../../base/events/transact.ts";
import { record } from "../../work/audit/record.ts";
import { asPerson, findUser, isNamed } from "../../work/people/queries.ts";
import { addPerson, lockPeople } from "../../work/people/store.ts";
import { users } from "../../work/people/tables.ts";
import { accessChanged, type SessionStore } from "../../work/sessions/store.ts";
import type { SessionRow } from "../../work/sessions/tables.ts";
import { type Profile, whyNotAdmitted } from "./admission.ts";
import { applyGroups, followGroups } from "./groups.ts";
import type { Stored } from "./store.ts";
import { identities } from "./tables.ts";

/** A refusal is returned and not thrown, since the roles that were taken on the way must stay taken. */
export type Verdict = { person: Person } | { refused: string };

const REMOVED = "You were removed from this Deskhand. To come back, ask an administrator for an invitation.";

const isIdentity = ({ issuer, subject }: Profile) =>
  and(eq(identities.issuer, issuer), eq(identities.subject, subject));

async function holderOf(tx: Db, profile: Profile) {
  await lockPeople(tx);
  const [holder] = await tx
    .select({ user: users, linked: identities.linked })
    .from(identities)
    .innerJoin(users, eq(users.id, identities.userId))
    .where(isIdentity(profile));
  return holder;
}

/** An address never lets anyone in, but it keeps out one who was removed before this provider knew them. */
async function wasRemoved(tx: Db, { issuer, email = "" }: Profile): Promise<boolean> {
  const unknownHere = or(isNull(identities.issuer), ne(identities.issuer, issuer));
  const found = await tx
    .select({ id: users.id })
    .from(users)
    .leftJoin(identities, eq(identities.userId, users.id))
    .where(and(isNotNull(users.removedAt), unknownHere, sql`lower(${users.email}) = lower(${email})`));
  return found.length > 0;
}

async function freeName(tx: Db, base: string): Promise<string> {
  for (let count = 1; ; count++) {
    const name = count === 1 ? base : `${base} ${count}`;
    if ((await tx.$count(users, isNamed(name))) === 0) return name;
  }
}

/** Finds the person whom the provider has signed in, or adds them, and applies their groups. */
export async function admit(unit: Unit, profile: Profile, provider: Stored): Promise<Verdict> {
  const { tx } = unit;
  const holder = await holderOf(tx, profile);
  if (holder?.user.removedAt) return { refused: REMOVED };
  const refused = holder?.linked ? null : whyNotAdmitted(profile, provider);
  if (refused) {
    if (holder) await applyGroups(unit, holder.user, []);
    return { refused };
  }
  let user = holder?.user;
  if (!user) {
    if (await wasRemoved(tx, profile)) return { refused: REMOVED };
    const email = profile.verified ? MailAddress.safeParse(profile.email).data : undefined;
    user = await addPerson(unit, { name: await freeName(tx, profile.name), email });
    await tx
      .insert(identities)
      .values({ issuer: profile.issuer, subject: profile.subject, userId: user.id, linked: false });
  }
  await followGroups(unit, user, profile.groups, provider);
  return { person: asPerson(user) };
}

/** Gives the identity to a person who is signed in. It may be one that a removed person had. */
export async function link(
  unit: Unit,
  { userId, method }: Pick<SessionRow, "userId" | "method">,
  profile: Profile,
  provider: Stored,
): Promise<Verdict> {
  const { tx } = unit;
  const { issuer, subject } = profile;
  const holder = (await holderOf(tx, profile))?.user;
  const user = await findUser(tx, userId);
  // It is then a sign-in like any other, and no way round the domains.
  if (holder?.id === user.id) return admit(unit, profile, provider);
  if (holder && !holder.removedAt) {
    const remedy = "If that is you too, ask an administrator to remove that person, and then link it again.";
    return { refused: `This account at ${provider.name} belongs to ${holder.name} here. ${remedy}` };
  }
  const [own] = await tx.select().from(identities).where(eq(identities.userId, user.id));
  if (own?.issuer === issuer) {
    return { refused: `You have linked another account at ${provider.name}. Ask an administrator to unlink it.` };
  }
  // One who came in by a former provider's domain or group was never invited, and must meet the rule at this one.
  const linked = method !== "sign_on" || own?.linked === true;
  const refused = linked ? null : whyNotAdmitted(profile, provider);
  if (refused) return { refused };
  await tx.delete(identities).where(or(isIdentity(profile), eq(identities.userId, user.id)));
  await tx.insert(identities).values({ issuer, subject, userId: user.id, linked, madeAdmin: own?.madeAdmin });
  await record(unit, "sign_on.link", `Linked ${user.name} to an account at ${provider.name}.`);
  accessChanged(unit, user.id);
  await followGroups(unit, user, profile.groups, provider);
  return { person: asPerson(user) };
}

/** The sessions that the account began end too, or whoever holds it could link it again. */
export async function unlink(unit: Unit, store: SessionStore, idOrName: string): Promise<void> {
  await lockPeople(unit.tx);
  const user = await findUser(unit.tx, idOrName);
  await applyGroups(unit, user, []);
  const gone = await unit.tx.delete(identities).where(eq(identities.userId, user.id)).returning();
  const begun = store.list().filter(({ userId, method }) => userId === user.id && method === "sign_on");
  await store.end(unit, begun, "Your account at the sign-on provider was unlinked.");
  if (gone.length > 0) await record(unit, "sign_on.unlink", `Unlinked ${user.name} from single sign-on.`);
  accessChanged(unit, user.id);
}
