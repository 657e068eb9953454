import type { GroupRule, SignOn } from "@deskhand/protocol";
import { and, eq, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import type { Unit } from "../../base/events/transact.ts";
import { projects } from "../../work/projects/tables.ts";
import { groupRules, identities, signOn } from "./tables.ts";

/** The provider as it is stored. A rule's `project` is the name. */
export type Stored = Omit<typeof signOn.$inferSelect, "row"> & { groups: (GroupRule & { projectId: string | null })[] };

/** The same, ready for use. */
export type Connection = Stored & { clientSecret: string | null };

export async function readProvider(db: Db): Promise<Stored | undefined> {
  const [row] = await db.select().from(signOn);
  if (!row) return undefined;
  const rules = await db
    .select({ group: groupRules.group, role: groupRules.role, projectId: groupRules.projectId, project: projects.name })
    .from(groupRules)
    .leftJoin(projects, eq(projects.id, groupRules.projectId))
    .orderBy(groupRules.position);
  return { ...row, groups: rules.map((rule) => ({ ...rule, project: rule.project ?? undefined })) };
}

export async function writeProvider({ tx, publish }: Unit, provider: Stored | undefined): Promise<void> {
  await tx.delete(signOn);
  await tx.delete(groupRules);
  if (provider) await tx.insert(signOn).values(provider);
  const rules = provider?.groups.map((rule, position) => ({ ...rule, position })) ?? [];
  if (rules.length > 0) await tx.insert(groupRules).values(rules);
  publish({ type: "changed", topic: "access", id: null });
}

export function present({
  name,
  issuer,
  clientId,
  sealedSecret,
  domains,
  groupsClaim,
  groups,
}: Stored): SignOn["provider"] {
  return {
    ...{ name, issuer, clientId, domains, groupsClaim, hasSecret: sealedSecret !== null },
    groups: groups.map(({ group, role, project }) => ({ group, role, project })),
  };
}

/** An identity is at the present provider, and not at a former one. */
export const isAtProvider = sql<
  boolean | null
>`rtrim(${identities.issuer}, '/') = (select rtrim(issuer, '/') from ${signOn})`;

/** The provider's name, if there is one and the person has no identity there. */
export async function providerToLink(db: Db, userId: string): Promise<string | null> {
  const [provider] = await db.select().from(signOn);
  const linked = await db.$count(identities, and(eq(identities.userId, userId), isAtProvider));
  return provider && linked === 0 ? provider.name : null;
}
