import * as z from "zod";

// The parts of Gitea's replies that Deskhand reads. Go sends an empty list as null.

const text = z
  .string()
  .nullish()
  .transform((value) => value ?? "");
export const list = <T extends z.ZodType>(item: T) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);

export const User = z.object({ id: z.number(), login: z.string() });

export const Repository = z.object({
  full_name: z.string(),
  description: text,
  private: z.boolean(),
  archived: z.boolean(),
  permissions: z.object({ push: z.boolean() }).nullish(),
});

export const Issue = z.object({ title: z.string(), body: text, state: z.string(), user: User.nullish() });

export const Branch = z.object({ protected: z.boolean() });

const Side = z.object({ label: text, ref: text, sha: text, repo_id: z.number() });
export const Pull = z.object({
  number: z.number(),
  html_url: z.string(),
  body: text,
  state: z.string(),
  merged: z.boolean(),
  mergeable: z.boolean(),
  merge_commit_sha: z.string().nullish(),
  head: Side,
  base: Side,
});

export const Status = z.object({ context: text, status: z.string(), description: text, target_url: text });
export const Combined = z.object({ statuses: list(Status) });

export const Runs = z.object({ workflow_runs: list(z.object({ id: z.number() })) });
export const Jobs = z.object({ jobs: list(z.object({ id: z.number(), html_url: text })) });

export const Review = z.object({
  id: z.number(),
  user: User.nullish(),
  state: z.string(),
  body: text,
  dismissed: z.boolean(),
  comments_count: z.number(),
});

export const Comment = z.object({ id: z.number(), user: User.nullish(), body: text });
export const LineComment = Comment.extend({
  path: z.string(),
  position: z.number(),
  original_position: z.number(),
  resolver: User.nullish(),
});

export const Permission = z.object({ permission: z.string() });
export const Team = z.object({ permission: text, units_map: z.record(z.string(), z.string()).nullish() });
