import type { Actor, NewSkill, Skill, SkillDetail } from "@deskhand/protocol";
import { and, eq, ne } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { conflict, notFound, UserError } from "../../base/errors.ts";
import type { Action } from "../../base/events/facts.ts";
import type { Transact } from "../../base/events/transact.ts";
import type { Vault } from "../../base/vault.ts";
import { record } from "../../work/audit/record.ts";
import { findProject } from "../../work/projects/queries.ts";
import { readSkillFolder } from "./folder.ts";
import { findSkill, viewsOf } from "./queries.ts";
import { skillFiles, skillSecrets, skills } from "./tables.ts";

export interface Skills {
  list(): Promise<Skill[]>;
  show(skill: string): Promise<SkillDetail>;
  add(input: NewSkill, by: Actor): Promise<Skill>;
  /** Null is every project. */
  offer(skill: string, projects: string[] | null, by: Actor): Promise<Skill>;
  remove(skill: string, by: Actor): Promise<void>;
  setSecret(skill: string, name: string, value: string, by: Actor): Promise<Skill>;
  removeSecret(skill: string, name: string, by: Actor): Promise<Skill>;
}

/** Each one's description is in every conversation's first prompt. */
const MAX_SKILLS = 200;
const MAX_SECRETS = 20;
/** What the script's runner sets itself, and what would make an interpreter load other code. */
const RESERVED =
  /^(PATH|HOME|TMPDIR|LANG|(BASH_)?ENV|(HTTPS?|NO)_PROXY|LD_\w*|PYTHON\w*|NODE_(OPTIONS|PATH|USE_ENV_PROXY))$/i;

export function createSkills({ db, transact, vault }: { db: Db; transact: Transact; vault: Vault }): Skills {
  const changed = { type: "changed", topic: "skills", id: null } as const;

  const change = (
    name: string,
    [by, action, text]: [Actor, Action, string],
    work: (tx: Db) => Promise<unknown>,
  ): Promise<Skill> =>
    transact(async (unit) => {
      const { tx } = unit;
      await work(tx);
      await record(unit, action, text);
      unit.publish(changed);
      return (await viewsOf(tx, [await findSkill(tx, name)]))[0] as Skill;
    }, by);

  async function idsOf(projects: string[] | null): Promise<string[] | null> {
    if (projects === null) return null;
    const ids = new Set<string>();
    for (const project of projects) ids.add((await findProject(db, project)).id);
    return [...ids];
  }

  return {
    list: async () => viewsOf(db, await db.select().from(skills).orderBy(skills.name)),

    async show(name) {
      const row = await findSkill(db, name);
      return { ...((await viewsOf(db, [row]))[0] as Skill), instructions: row.instructions };
    },

    async add(input, by) {
      const { files, name, ...manifest } = readSkillFolder(input.files);
      const offered = input.projects !== undefined && { projectIds: await idsOf(input.projects) };
      const fields = { ...manifest, ...offered, updatedAt: new Date() };
      // New files and new projects both change who can use a secret, so they are recorded too.
      return change(name, [by, "skill.stored", `Stored the skill ${name}.`], async (tx) => {
        if ((await tx.$count(skills, ne(skills.name, name))) >= MAX_SKILLS) {
          throw conflict("too_many_skills", `There are ${MAX_SKILLS} skills already. Delete one first.`);
        }
        await tx
          .insert(skills)
          .values({ name, ...fields })
          .onConflictDoUpdate({ target: skills.name, set: fields });
        await tx.delete(skillFiles).where(eq(skillFiles.skill, name));
        await tx.insert(skillFiles).values(files.map((file) => ({ skill: name, ...file })));
      });
    },

    async offer(name, projects, by) {
      const projectIds = await idsOf(projects);
      const whom = projectIds === null ? "every project" : `${projectIds.length} chosen project(s)`;
      return change(name, [by, "skill.offered", `Gave the skill ${name} to ${whom}.`], (tx) =>
        tx.update(skills).set({ projectIds }).where(eq(skills.name, name)),
      );
    },

    remove: (name, by) =>
      transact(async (unit) => {
        const { tx } = unit;
        await findSkill(tx, name, "update");
        await tx.delete(skills).where(eq(skills.name, name));
        await record(unit, "skill.removed", `Deleted the skill ${name}, with its secrets.`);
        unit.publish(changed);
      }, by),

    setSecret: (skill, name, secret, by) =>
      change(skill, [by, "secret.set", `Set the secret ${name} of the skill ${skill}.`], async (tx) => {
        checkSecretName(name);
        await findSkill(tx, skill, "update");
        const others = and(eq(skillSecrets.skill, skill), ne(skillSecrets.name, name));
        if ((await tx.$count(skillSecrets, others)) >= MAX_SECRETS) {
          throw conflict("too_many_secrets", `A skill has at most ${MAX_SECRETS} secrets.`);
        }
        const value = vault.seal(secret);
        await tx
          .insert(skillSecrets)
          .values({ skill, name, value })
          .onConflictDoUpdate({ target: [skillSecrets.skill, skillSecrets.name], set: { value } });
      }),

    removeSecret: (skill, name, by) =>
      change(skill, [by, "secret.removed", `Removed the secret ${name} of the skill ${skill}.`], async (tx) => {
        await findSkill(tx, skill, "update");
        const which = and(eq(skillSecrets.skill, skill), eq(skillSecrets.name, name));
        if ((await tx.delete(skillSecrets).where(which)).rowCount === 0) throw notFound("secret", name);
      }),
  };
}

function checkSecretName(name: string): void {
  if (!/^[A-Za-z_]\w{0,99}$/.test(name)) {
    throw new UserError("bad_secret_name", "A secret's name is a variable's: letters, digits and _, as in API_TOKEN.");
  }
  if (RESERVED.test(name)) {
    throw new UserError("bad_secret_name", `${name} changes how a script is run. Give the secret another name.`);
  }
}
