import * as z from "zod";
import { Done, may, route, Timestamp } from "./route.ts";

export const MAX_SKILL_BYTES = 10 * 2 ** 20;
export const MAX_SKILL_FILES = 1000;

/** What a working copy holds beside the skill itself. The CLI and the pages leave it out. */
export function isSkillLitter(path: string): boolean {
  return path.split("/").some((name) => [".git", ".env", ".venv", ".DS_Store", "__pycache__"].includes(name));
}

const Projects = z.array(z.string().min(1).max(100)).max(1000).nullable();

export const Skill = z.object({
  name: z.string(),
  description: z.string(),
  projects: Projects.describe("The ids of the projects whose agents get it. Null is every project"),
  secrets: z.array(z.string()).describe("Only their names"),
  files: z.array(z.object({ path: z.string(), size: z.int() })),
  updatedAt: Timestamp,
});
export type Skill = z.infer<typeof Skill>;

export const SkillDetail = Skill.extend({ instructions: z.string().describe("SKILL.md, after its front matter") });
export type SkillDetail = z.infer<typeof SkillDetail>;

const Base64 = z
  .string()
  .max(4 * Math.ceil(MAX_SKILL_BYTES / 3), {
    error: `A skill holds at most ${MAX_SKILL_BYTES / 2 ** 20} MB`,
    abort: true,
  })
  .check(z.base64());

export const NewSkill = z.object({
  files: z
    .array(z.object({ path: z.string().min(1).max(500).describe("From the skill's folder"), base64: Base64 }))
    .max(MAX_SKILL_FILES, `A skill has at most ${MAX_SKILL_FILES} files`),
  projects: Projects.optional().describe("Ids or names. By default every project, or as it was"),
});
export type NewSkill = z.infer<typeof NewSkill>;

export const skillApi = {
  list: route({
    method: "GET",
    path: "/skills",
    summary: "List skills",
    access: may("read", "installation"),
    response: z.array(Skill),
  }),
  add: route({
    method: "POST",
    path: "/skills",
    summary: "Store a skill. One of the same name has its files replaced, and keeps its secrets",
    access: may("administer", "installation"),
    body: NewSkill,
    response: Skill,
  }),
  show: route({
    method: "GET",
    path: "/skills/:skill",
    summary: "Show a skill",
    access: may("read", "installation"),
    response: SkillDetail,
  }),
  update: route({
    method: "PATCH",
    path: "/skills/:skill",
    summary: "Choose the projects that get a skill",
    access: may("administer", "installation"),
    body: z.object({ projects: Projects.describe("Ids or names. Null is every project") }),
    response: Skill,
  }),
  remove: route({
    method: "DELETE",
    path: "/skills/:skill",
    summary: "Delete a skill and its secrets",
    access: may("administer", "installation"),
    response: Done,
  }),
  setSecret: route({
    method: "PUT",
    path: "/skills/:skill/secrets/:name",
    summary: "Store a secret that a skill's scripts get as an environment variable",
    access: may("administer", "installation"),
    body: z.object({
      value: z.string().min(8, "A secret has at least 8 characters, or masking it would garble other text").max(32_000),
    }),
    response: Skill,
  }),
  removeSecret: route({
    method: "DELETE",
    path: "/skills/:skill/secrets/:name",
    summary: "Forget a skill's secret",
    access: may("administer", "installation"),
    response: Skill,
  }),
};
