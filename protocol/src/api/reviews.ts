import * as z from "zod";
import { mapOf, Reference } from "./bounds.ts";
import { Person } from "./roles.ts";
import { Commit, may, route, Timestamp } from "./route.ts";
import { Task } from "./tasks.ts";
import { Warnings } from "./warnings.ts";
import { listOf } from "./words.ts";

export const PlanFile = z.enum(["requirements.md", "design.md", "tasks.md"]);
export type PlanFile = z.infer<typeof PlanFile>;

export const Plan = z.object({
  folder: z.string().nullable(),
  commit: Commit.nullable().describe("The last commit that changed the plan"),
  approvedCommit: Commit.nullable(),
  approvedBy: Person.nullable(),
  reviewedCommit: Commit.nullable().describe("The commit that the last comments were about"),
  files: z.array(z.object({ name: PlanFile, text: z.string(), reviewedText: z.string().nullable() })),
});
export type Plan = z.infer<typeof Plan>;

export const CommentText = z.string().trim().min(1).max(20_000);

export const PlanComment = z.object({ file: PlanFile, quote: z.string().max(4000), text: CommentText });
export type PlanComment = z.infer<typeof PlanComment>;

export const planApi = {
  show: route({
    method: "GET",
    path: "/tasks/:task/plan",
    summary: "Show the plan",
    access: may("read", "task"),
    response: Plan,
  }),
  edit: route({
    method: "PUT",
    path: "/tasks/:task/plan",
    summary: "Change a file of the plan, unless the plan changed since the commit that was seen",
    access: may("work", "task"),
    body: z.object({ file: PlanFile, text: z.string().max(1_000_000), seen: Commit.nullable() }),
    response: Plan,
  }),
  comment: route({
    method: "POST",
    path: "/tasks/:task/plan/comments",
    summary: "Send comments on the plan to the agent as one message",
    access: may("work", "task"),
    body: z.object({ commit: Commit, comments: z.array(PlanComment).min(1).max(200) }),
    response: Task,
  }),
  approve: route({
    method: "POST",
    path: "/tasks/:task/approve",
    summary: "Approve the plan at the commit that was read; by default, the newest",
    access: may("work", "task"),
    body: z.object({ commit: Commit.optional() }),
    response: Task,
  }),
};

export const ChangedFile = z.object({
  path: z.string(),
  oldPath: z.string().nullable(),
  status: z.enum(["added", "modified", "deleted", "renamed"]),
  binary: z.boolean(),
  uncommitted: z.boolean(),
  additions: z.int(),
  deletions: z.int(),
});
export type ChangedFile = z.infer<typeof ChangedFile>;

export const MAX_LISTED_COMMITS = 1000;

export const ChangedCommit = z.object({
  id: Commit,
  subject: z.string(),
  author: z.string(),
  at: Timestamp,
  merge: z.boolean(),
  earlier: z.boolean().describe("The task continued the branch, and this commit is someone else's"),
});
export type ChangedCommit = z.infer<typeof ChangedCommit>;

export const RepositoryChanges = z.object({
  repository: z.string(),
  baseBranch: z.string(),
  head: Commit.nullable().describe("The working branch's newest commit: what a merge would take"),
  from: Commit.describe("The diff's old side"),
  to: Commit.describe("The diff's new side, uncommitted work included"),
  files: z.array(ChangedFile),
  uncommitted: z.int().describe("How many files have changes that a merge would leave behind, whatever `since` is"),
  commits: z.array(ChangedCommit).describe("What a merge would land, oldest first. Of more than 1,000, the newest"),
  commitCount: z.int(),
  behind: z.int().describe("How many commits of the base branch the working branch lacks"),
});
export type RepositoryChanges = z.infer<typeof RepositoryChanges>;

/** Where work in these repositories merges to: "main", or "main of app and trunk of lib". */
export function describeBases(repositories: Pick<RepositoryChanges, "repository" | "baseBranch">[]): string {
  const [only = "the base branch", ...others] = new Set(repositories.map(({ baseBranch }) => baseBranch));
  if (others.length === 0) return only;
  return listOf(repositories.map(({ repository, baseBranch }) => `${baseBranch} of ${repository}`));
}

export const Changes = z.object({
  reviewed: z.boolean(),
  repositories: z.array(RepositoryChanges),
  warnings: Warnings,
});
export type Changes = z.infer<typeof Changes>;

export const MAX_QUOTE = 4000;

export const LineComment = z.object({
  repository: z.string().max(200),
  path: z.string().max(4096),
  side: z.enum(["old", "new"]),
  line: z.int().min(1),
  quote: z.string().max(MAX_QUOTE),
  text: CommentText,
});
export type LineComment = z.infer<typeof LineComment>;

export const MergeMethod = z.enum(["merge", "squash"]);
export type MergeMethod = z.infer<typeof MergeMethod>;

export const MAX_MERGE_MESSAGE = 50_000;
export const MAX_SQUASHED_SUBJECTS = 100;

/** The message of a merge that is given none. A squash also credits its authors. */
export function mergeMessage(
  method: MergeMethod,
  { branch, title }: Pick<Task, "branch" | "title">,
  subjects: string[],
): string {
  if (method === "merge") return `Merge branch '${branch}'\n\n${title}`;
  const list = subjects.slice(-MAX_SQUASHED_SUBJECTS).map((subject) => `* ${subject}`);
  return [title, list.join("\n")].filter(Boolean).join("\n\n");
}

export const MergedTask = Task.extend({
  merged: z.object({
    into: z.string().describe("The branches that it went to, in words"),
    branches: z.array(z.string()).describe("With `deleteBranch`, a sentence on what became of each working branch"),
  }),
});
export type MergedTask = z.infer<typeof MergedTask>;

export const BaseUpdate = z.object({
  repository: z.string(),
  baseBranch: z.string(),
  result: z.enum(["current", "merged", "rebased", "conflict"]),
  paths: z.array(z.string()).describe("Where it conflicts"),
});
export type BaseUpdate = z.infer<typeof BaseUpdate>;

export function describeUpdate({ repository, baseBranch, result }: BaseUpdate): string {
  const base = `${baseBranch} of ${repository}`;
  return {
    current: `The task's branch already has all of ${base}.`,
    merged: `Merged ${base} into the task's branch.`,
    rebased: `Rebased the task's branch onto ${base}.`,
    conflict: `The work conflicts with ${base}. The agent has been asked to resolve it.`,
  }[result];
}

const MergeMessage = z
  .string()
  .max(MAX_MERGE_MESSAGE, "A merge's message holds at most 50,000 characters")
  .refine((text) => text.replaceAll("\0", "").trim() !== "", "The merge's message is empty");
const BasesByRepository = mapOf(z.string().max(200), z.string().max(250), 200);
const ShortCommit = z.string().regex(/^[\da-fA-F]{7,64}$/, "That is not a commit's id. Give at least 7 of its digits");

const FilePath = z.string().max(32_000);
const Since = z.object({ since: z.enum(["base", "review"]).default("base") });
const CommitsByRepository = mapOf(Reference, Commit, 1000);

export const changeApi = {
  list: route({
    method: "GET",
    path: "/tasks/:task/changes",
    summary: "List the files that a task changed",
    access: may("read", "task"),
    query: Since,
    response: Changes,
  }),
  commit: route({
    method: "GET",
    path: "/tasks/:task/commits/:commit",
    summary: "Show one of a task's commits. A merge's files are those in which it differs from git's own result",
    access: may("read", "task"),
    response: z.object({
      commit: ChangedCommit.extend({ body: z.string() }),
      changes: RepositoryChanges,
      warnings: Warnings,
    }),
  }),
  warnings: route({
    method: "GET",
    path: "/tasks/:task/warnings",
    summary: "List what a reviewer would want pointed out in all of a task's work, or in one commit",
    access: may("read", "task"),
    query: z.object({ commit: ShortCommit.optional() }),
    response: Warnings,
  }),
  patches: route({
    method: "POST",
    path: "/tasks/:task/changes/patches",
    summary: "Read the unified diffs of some changed files",
    access: may("read", "task"),
    body: z.object({
      repository: Reference,
      from: Commit,
      to: Commit,
      files: z.array(z.object({ path: FilePath, oldPath: FilePath.nullable() })).max(100),
    }),
    response: z.array(z.object({ path: z.string(), patch: z.string(), truncated: z.boolean() })),
  }),
  diff: route({
    method: "GET",
    path: "/tasks/:task/diff",
    summary: "The whole diff as text, or that of one commit",
    access: may("read", "task"),
    query: Since.extend({ commit: ShortCommit.optional() }),
    response: "text/plain",
  }),
  comment: route({
    method: "POST",
    path: "/tasks/:task/changes/comments",
    summary: "Send line comments to the agent as one message. `seen` is each repository's `to`",
    access: may("work", "task"),
    body: z.object({ seen: CommitsByRepository, comments: z.array(LineComment).min(1).max(200) }),
    response: Task,
  }),
  merge: route({
    method: "POST",
    path: "/tasks/:task/merge",
    summary:
      "Merge into the task's base branch upstream. `heads` names the reviewed commits; by default, the newest, unless someone else has pushed since the diff was last read",
    access: may("work", "task"),
    body: z.object({
      method: MergeMethod.default("merge"),
      heads: CommitsByRepository.optional(),
      bases: BasesByRepository.optional().describe("The base branches that the review named. Others are refused"),
      message: MergeMessage.optional().describe("For the merge commit or the squash, which also credits its authors"),
      deleteBranch: z
        .boolean()
        .optional()
        .describe("Delete the working branch upstream, if it is at the merged commit"),
      despiteChecks: z
        .boolean()
        .optional()
        .describe("Merge even though a check has not passed on these commits. The thread and the audit log say so"),
      despiteMarkers: z.boolean().optional().describe("Merge even though the commits add conflict markers"),
    }),
    response: MergedTask.extend({ warnings: Warnings }),
  }),
  update: route({
    method: "POST",
    path: "/tasks/:task/update-from-base",
    summary: "Take the base branch's new commits into the task's branch. A conflict goes to the agent",
    access: may("work", "task"),
    response: z.array(BaseUpdate),
  }),
};
