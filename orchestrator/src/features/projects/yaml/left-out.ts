import { type Project, plural, SPECS_BRANCH } from "@deskhand/protocol";
import { and, eq, isNull, sql } from "drizzle-orm";
import type { Db } from "../../../base/db/db.ts";
import { files } from "../../../services/files/tables.ts";
import { integrations } from "../../../services/integrations/tables.ts";
import { secrets } from "../../../services/secrets/tables.ts";
import { skills } from "../../../services/skills/tables.ts";
import { SCRIPT_KINDS } from "../../../work/projects/scripts.ts";
import { tasks } from "../../../work/tasks/tables.ts";
import { automationsOf } from "../../automations/store.ts";
import type { ProjectsDependencies } from "../editing/projects.ts";

const counted = (count: number, noun: string) => (count === 0 ? [] : plural(count, noun));

/** The comment at the head of an export, which names all that the project has and its YAML does not. */
export async function describeLeftOut(
  db: Db,
  { id, settings, repositories }: Project,
  scripts: Pick<ProjectsDependencies, "startup" | "setup">,
): Promise<string> {
  const namesIn = (table: typeof secrets | typeof integrations) =>
    db.select({ name: table.name }).from(table).where(eq(table.projectId, id)).orderBy(table.name);
  const chosenSkills = await db
    .select({ name: skills.name })
    .from(skills)
    .where(sql`${skills.projectIds} ? ${id}`)
    .orderBy(skills.name);
  const stored = await db.$count(files, and(eq(files.storeId, id), eq(files.isFile, true), isNull(files.taskId)));
  const taskCount = await db.$count(tasks, and(eq(tasks.projectId, id), eq(tasks.trial, false)));
  const onBranch: string[] = [];
  for (const { name, path } of SCRIPT_KINDS) {
    const { source } = await scripts[name].read(id);
    if (source === "branch") onBranch.push(`the ${name} script that runs: ${path} on the branch ${SPECS_BRANCH}`);
  }

  const groups = {
    "because they may be secret": [
      ...settings.variables.map(({ name }) => `the variable ${name}`),
      ...settings.files.map(({ path }) => `the file ${path}`),
      ...repositories.flatMap(({ credential, name }) => (credential === "none" ? [] : `the credential of ${name}`)),
      ...(await automationsOf(db, id)).flatMap(({ name, secret }) =>
        secret ? `the secret of the automation ${name}` : [],
      ),
      ...(await namesIn(secrets)).map(({ name }) => `the secret ${name}`),
      ...(await namesIn(integrations)).map(({ name }) => `the integration ${name}`),
    ],
    "because they are kept elsewhere": [
      onBranch,
      chosenSkills.map(({ name }) => `the skill ${name}`),
      counted(stored, "stored file"),
      counted(taskCount, "task"),
    ].flat(),
  };
  return Object.entries(groups)
    .flatMap(([why, names]) => (names.length === 0 ? [] : [`Left out, ${why}:`, ...names.map((name) => `  ${name}`)]))
    .map((line) => `# ${line.replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, " ")}\n`)
    .join("");
}
