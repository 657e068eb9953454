import * as z from "zod";
import { BranchGlobs, BranchPattern } from "./branches.ts";
import { MAX_CHECKS, ProjectCheck } from "./checks.ts";
import { NetworkMode } from "./network.ts";
import { OpinionSettings } from "./opinions.ts";
import { StagePrompt } from "./prompts.ts";
import { BUILT_IN_PROJECT, isQuickTasks } from "./roles.ts";
import { Done, may, route, Timestamp } from "./route.ts";
import { Startup } from "./startup.ts";
import { Budget } from "./usage.ts";

export const Credential = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("token"),
    token: z.string().trim().min(1).max(8000),
    username: z.string().max(200).optional(),
  }),
  z.object({ kind: z.literal("ssh"), privateKey: z.string().min(1).max(32_000) }),
]);
export type Credential = z.infer<typeof Credential>;

export const Repository = z.object({
  id: z.string(),
  name: z.string().describe("Its folder under ~/repos"),
  url: z.string(),
  baseBranch: z.string(),
  primary: z.boolean(),
  credential: z.enum(["none", "token", "ssh"]),
  trusted: z.boolean().describe("An administrator has vouched for it, so it may use the server's own credentials"),
  problem: z.string().nullable().describe("Why the last fetch or push failed"),
});
export type Repository = z.infer<typeof Repository>;

export const NewRepository = z.object({
  url: z.string().trim().min(1).max(2000),
  baseBranch: z.string().trim().min(1).max(250).optional(),
  primary: z.boolean().optional(),
  credential: Credential.optional(),
});
export type NewRepository = z.infer<typeof NewRepository>;

export const Variable = z.object({
  name: z
    .string()
    .max(1000)
    .regex(/^[A-Za-z_][A-Za-z0-9_]*$/, "A variable's name has only letters, digits and _"),
  value: z.string().max(32_000),
});
export const ProjectFile = z.object({
  path: z.string().min(1).max(500).describe("Relative to the primary checkout"),
  content: z.string().max(256_000),
});

const Limit = z.int().min(1).max(1000).nullable();
export const WipLimits = z.object({ planning: Limit, implementation: Limit, review: Limit });
export type WipLimits = z.infer<typeof WipLimits>;

export const ProjectSettings = z.object({
  description: z.string().max(10_000),
  guidelines: z.string().max(100_000),
  technologies: z.array(z.string().max(100)).max(100),
  agent: z.string().min(1).max(60),
  agentCommand: z.string().max(4000).describe("The shell command of the agent `custom`, which speaks ACP"),
  permissions: z.enum(["free", "ask"]).describe("Whether the agent asks before it runs a command"),
  provider: z.string().min(1).max(60).nullable().describe("Null takes the first connected provider, else scripted"),
  model: z.string().min(1).max(200).nullable().describe("Null takes the provider's default"),
  hostedTools: z.boolean().describe("Whether the model may use its provider's own web search, fetching and the like"),
  budgetTokens: Budget.shape.tokens.describe("For each task. Null is no limit"),
  budgetCost: Budget.shape.cost.describe("For each task, in US dollars. Null is no limit"),
  resolution: z.object({ width: z.int().min(800).max(5120), height: z.int().min(600).max(2880) }),
  idleMinutes: z.number().positive().max(10_080),
  cpus: z.number().min(0.25).max(256),
  memoryMb: z.int().min(512).max(1_048_576),
  diskMb: z.int().min(1).max(10_485_760),
  profile: z.enum(["nested", "strict"]).describe("strict gives up Docker in the sandbox for tighter confinement"),
  record: z.boolean().describe("Whether the desktop is recorded while the agent works"),
  wipLimits: WipLimits,
  autoStart: z.boolean(),
  secondOpinion: OpinionSettings,
  requireApproval: z
    .boolean()
    .describe("Whether a merge needs the approval of a member who neither started nor steered the task"),
  branchPattern: BranchPattern.describe("Names the branches of new tasks, from `{number}` and `{slug}`"),
  continueBranches: BranchGlobs.describe(
    "Branches that a task may continue with no open pull request. `*` is any text",
  ),
  specs: z.enum(["upstream", "deskhand"]).describe("Whether `helix-specs` is pushed upstream, or kept in Deskhand"),
  variables: z.array(Variable).max(200).describe("Readable by the agent"),
  files: z.array(ProjectFile).max(20).describe("Readable by the agent, and kept out of git"),
  networkMode: NetworkMode,
  allowRegistries: z.boolean().describe("Allows the preset of package and container registries"),
  allowedHosts: z.array(z.string().min(1).max(260)).max(500),
  syncPatterns: z
    .array(z.string().min(1).max(500))
    .max(100)
    .describe("Globs, from the working directory or from ~/, that are stored after each turn as ~/outputs is"),
  filesQuotaMb: z.int().min(1).max(1_073_741_824).describe("For stored files, counting earlier versions"),
  startupHoldSeconds: z.int().min(0).max(3600).describe("How long the first turn may wait for the startup script"),
  prepare: z.boolean().describe("Whether, with no setup script, the startup script is run to build an environment"),
  checks: z.array(ProjectCheck).max(MAX_CHECKS).describe("Run in this order on each commit under review"),
  checkRounds: z.int().min(0).max(10).describe("How often in a row failed checks go back to the agent"),
  checkMinutes: z.number().positive().max(1440).describe("The deadline of each check"),
  checkSecrets: z.boolean().describe("Whether checks may use the project's secrets"),
  prompts: z.partialRecord(StagePrompt, z.string().max(50_000)).describe("Replacements for the built-in prompts"),
});
export type ProjectSettings = z.infer<typeof ProjectSettings>;

export const defaultProjectSettings: ProjectSettings = {
  description: "",
  guidelines: "",
  technologies: [],
  agent: "opencode",
  agentCommand: "",
  permissions: "free",
  provider: null,
  model: null,
  hostedTools: false,
  budgetTokens: null,
  budgetCost: null,
  resolution: { width: 1600, height: 1000 },
  idleMinutes: 30,
  cpus: 2,
  memoryMb: 4096,
  diskMb: 20_480,
  profile: "nested",
  record: true,
  wipLimits: { planning: null, implementation: null, review: null },
  autoStart: false,
  secondOpinion: { always: false, agent: null, provider: null, model: null, instructions: "", minutes: 30 },
  requireApproval: false,
  branchPattern: "feature/{number}-{slug}",
  continueBranches: [],
  specs: "upstream",
  variables: [],
  files: [],
  networkMode: "ask",
  allowRegistries: true,
  allowedHosts: [],
  syncPatterns: [],
  filesQuotaMb: 51_200,
  startupHoldSeconds: 0,
  prepare: false,
  checks: [],
  checkRounds: 2,
  checkMinutes: 20,
  checkSecrets: false,
  prompts: {},
};

export const ProjectName = z.string().trim().min(1, "A project needs a name").max(100);

export const Project = z.object({
  id: z.string(),
  name: z.string(),
  repositories: z.array(Repository),
  settings: ProjectSettings,
  createdAt: Timestamp,
});
export type Project = z.infer<typeof Project>;

/** `listed` is the list of projects, which leaves out Quick tasks. */
export function projectNameOf(listed: Project[], id: string): string {
  return isQuickTasks(id) ? BUILT_IN_PROJECT.name : (listed.find((project) => project.id === id)?.name ?? "");
}

export const ProjectDetail = Project.extend({ startup: Startup, setup: Startup });
export type ProjectDetail = z.infer<typeof ProjectDetail>;

export const NewProject = z.object({
  name: ProjectName,
  repositories: z.array(NewRepository).max(30).default([]),
  settings: ProjectSettings.partial().default({}),
});
export type NewProject = z.infer<typeof NewProject>;

export const ProjectYaml = z.object({
  yaml: z.string().max(2_000_000),
  dryRun: z.boolean().default(false),
  folder: z
    .string()
    .max(4096)
    .optional()
    .describe("The folder on the server that relative repository paths start from"),
});
export type ProjectYaml = z.infer<typeof ProjectYaml>;

export const ProjectChange = z.object({ name: ProjectName.optional(), settings: ProjectSettings.partial().optional() });
export type ProjectChange = z.infer<typeof ProjectChange>;

export const RepositoryChange = z.object({
  baseBranch: NewRepository.shape.baseBranch,
  primary: z.literal(true).optional(),
  credential: Credential.nullable().optional(),
  trusted: z.literal(true).optional().describe("For an administrator"),
});
export type RepositoryChange = z.infer<typeof RepositoryChange>;

/** Also the `details` of the error `invalid_yaml`, as an array. */
export const YamlRemark = z.object({ line: z.int().nullable(), key: z.string(), message: z.string() });
export type YamlRemark = z.infer<typeof YamlRemark>;

export const Applied = z.object({
  name: z.string(),
  projectId: z.string().nullable(),
  created: z.boolean(),
  changes: z.array(z.string()),
  warnings: z.array(YamlRemark),
});
export type Applied = z.infer<typeof Applied>;

/** `:project` is a project's id or name. */
export const projectApi = {
  list: route({
    method: "GET",
    path: "/projects",
    summary: "List projects",
    access: may("read", "self"),
    response: z.array(Project),
  }),
  create: route({
    method: "POST",
    path: "/projects",
    summary: "Add a project",
    access: may("administer", "installation"),
    body: NewProject,
    response: Project,
  }),
  show: route({
    method: "GET",
    path: "/projects/:project",
    summary: "Show a project",
    access: may("read", "project"),
    response: ProjectDetail,
  }),
  update: route({
    method: "PATCH",
    path: "/projects/:project",
    summary: "Change a project's name or settings",
    access: may("maintain", "project"),
    body: ProjectChange,
    response: Project,
  }),
  remove: route({
    method: "DELETE",
    path: "/projects/:project",
    summary: "Delete a project with its tasks and sandboxes. Upstream repositories are left as they are",
    access: may("maintain", "project"),
    response: Done,
  }),
  addRepository: route({
    method: "POST",
    path: "/projects/:project/repositories",
    summary: "Attach and mirror a repository",
    access: may("maintain", "project"),
    body: NewRepository,
    response: Project,
  }),
  updateRepository: route({
    method: "PATCH",
    path: "/projects/:project/repositories/:repository",
    summary: "Change a repository's base branch or credential, or make it primary",
    access: may("maintain", "project"),
    body: RepositoryChange,
    response: Project,
  }),
  removeRepository: route({
    method: "DELETE",
    path: "/projects/:project/repositories/:repository",
    summary: "Detach a repository",
    access: may("maintain", "project"),
    response: Project,
  }),
  warm: route({
    method: "POST",
    path: "/projects/:project/spare",
    summary: "Say that a task is coming, so that a spare is started for the project if there is room. Returns at once",
    access: may("work", "project"),
    response: Done,
  }),
  apply: route({
    method: "POST",
    path: "/apply",
    summary: "Create or update a project from its YAML",
    access: may("work", "self"),
    body: ProjectYaml,
    response: Applied,
  }),
  export: route({
    method: "GET",
    path: "/projects/:project/yaml",
    summary: "Export a project as YAML",
    access: may("read", "project"),
    response: z.object({ yaml: z.string() }),
  }),
};
