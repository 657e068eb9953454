import * as z from "zod";
import { Commit, may, route } from "./route.ts";

export const RepositoryCheckout = z.object({
  repository: z.string(),
  url: z.string(),
  baseBranch: z.string(),
  base: Commit.nullable().describe("The base branch's newest commit, if upstream has the branch"),
  head: Commit.nullable().describe("The task's newest commit, pushed or not. Null in an empty repository"),
  uncommitted: Commit.nullable().describe("A commit on top of `head` that holds the uncommitted work, if there is any"),
});
export type RepositoryCheckout = z.infer<typeof RepositoryCheckout>;

export const Checkout = z.object({
  branch: z.string(),
  repositories: z.array(RepositoryCheckout),
  leftOut: z.array(z.string()).describe("Work in the sandbox that these commits do not hold, from its home folder"),
});
export type Checkout = z.infer<typeof Checkout>;

export const checkoutApi = {
  show: route({
    method: "GET",
    path: "/tasks/:task/checkout",
    summary: "The commits that hold a task's branch and its uncommitted work",
    access: may("read", "task"),
    response: Checkout,
  }),
  pack: route({
    method: "GET",
    path: "/tasks/:task/checkout/pack",
    summary: "Those commits of one repository, with their history, as a git pack",
    access: may("read", "task"),
    query: z.object({
      repository: z.string().max(200),
      base: Commit.optional(),
      head: Commit.optional(),
      uncommitted: Commit.optional(),
    }),
    response: "application/octet-stream",
  }),
};
