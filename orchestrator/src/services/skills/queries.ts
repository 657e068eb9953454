import type { Skill } from "@deskhand/protocol";
import { describeSkills, type SkillEntry } from "@deskhand/protocol/link";
import { eq, inArray, isNull, or, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { notFound } from "../../base/errors.ts";
import { projects } from "../../work/projects/tables.ts";
import { type SkillRow, skillFiles, skillSecrets, skills } from "./tables.ts";

/** `lock` holds the row for the transaction, so that its files and secrets are of one moment. */
export async function findSkill(db: Db, name: string, lock: "share" | "update" = "share"): Promise<SkillRow> {
  const [row] = await db.select().from(skills).where(eq(skills.name, name)).for(lock);
  if (!row) throw notFound("skill", name);
  return row;
}

export function skillsOf(db: Db, projectId: string): Promise<SkillEntry[]> {
  return db
    .select({ name: skills.name, description: skills.description })
    .from(skills)
    .where(or(isNull(skills.projectIds), sql`${skills.projectIds} ? ${projectId}`))
    .orderBy(skills.name);
}

/** What an agent is told at the start of a conversation. Empty when the project has no skills. */
export async function introduceSkills(db: Db, projectId: string): Promise<string> {
  const list = describeSkills(await skillsOf(db, projectId));
  return list && `When your work matches one of these skills, call \`use_skill\` first, and follow it:\n${list}`;
}

export async function viewsOf(db: Db, rows: SkillRow[]): Promise<Skill[]> {
  const names = rows.map(({ name }) => name);
  const { skill, path, size } = skillFiles;
  const files = await db.select({ skill, path, size }).from(skillFiles).where(inArray(skill, names)).orderBy(path);
  const secrets = await db
    .select({ skill: skillSecrets.skill, name: skillSecrets.name })
    .from(skillSecrets)
    .orderBy(skillSecrets.name);
  const living = new Set((await db.select({ id: projects.id }).from(projects)).map(({ id }) => id));
  return rows.map(({ name, description, projectIds, updatedAt }) => ({
    name,
    description,
    projects: projectIds?.filter((id) => living.has(id)) ?? null,
    secrets: secrets.filter((secret) => secret.skill === name).map((secret) => secret.name),
    files: files.filter((file) => file.skill === name).map((file) => ({ path: file.path, size: file.size })),
    updatedAt: updatedAt.toISOString(),
  }));
}
