import * as z from "zod";
import { Done, may, route, Timestamp } from "./route.ts";
import { Task } from "./tasks.ts";

/** Forgejo speaks Gitea's API. */
export const ForgeKind = z.enum(["github", "gitlab", "gitea"]);
export type ForgeKind = z.infer<typeof ForgeKind>;

export const forgeKinds: Record<ForgeKind, { label: string; hosted: string | null; token: string }> = {
  github: {
    label: "GitHub",
    hosted: "https://github.com",
    token:
      "A classic token with repo, or a fine-grained one that writes Contents and Pull requests and reads Issues, Actions and Commit statuses. To answer labels and mentions, it must write Issues too.",
  },
  gitlab: { label: "GitLab", hosted: "https://gitlab.com", token: "An access token with the api scope." },
  gitea: {
    label: "Gitea or Forgejo",
    hosted: null,
    token:
      "A token that writes repository and reads issue and user. To answer labels and mentions, it must write issue too.",
  },
};

export const Forge = z.object({
  name: z.string().describe("Its host, with the port if it has one"),
  kind: ForgeKind,
  url: z.string(),
  account: z.string().describe("Whose token it is"),
  problem: z.string().nullable().describe("Set once the forge has refused the token"),
  restUntil: Timestamp.nullable().describe("Set while its rate limit is waited out"),
});
export type Forge = z.infer<typeof Forge>;

export const NewForge = z.object({
  kind: ForgeKind,
  url: z.string().trim().max(2000).optional().describe("As in a browser. By default, github.com or gitlab.com"),
  token: z.string().trim().min(1, "Enter a token").max(8000),
});
export type NewForge = z.infer<typeof NewForge>;

export const OwnForge = Forge.pick({ name: true, kind: true }).extend({
  account: z.string().nullable().describe("Whose token the person has given. Null for none"),
  problem: z.string().nullable().describe("Why that token does not work"),
});
export type OwnForge = z.infer<typeof OwnForge>;

export const ForgeRepository = z.object({
  path: z.string().describe("Such as team/shop"),
  url: z.string().describe("Its git URL, which needs no credential of its own"),
  description: z.string(),
  private: z.boolean(),
});
export type ForgeRepository = z.infer<typeof ForgeRepository>;

export const Issue = z.object({ url: z.string(), number: z.int(), title: z.string(), open: z.boolean() });
export type Issue = z.infer<typeof Issue>;

const ISSUE_URL = /^https?:\/\/[^\s/]+\/\S+\/(?:issues|work_items)\/\d{1,9}\/?(?:[?#]\S*)?$/;

/** A task starts from an issue when the first line of its prompt is that issue's address, and nothing else. */
export function issueUrlOf(prompt: string): string | null {
  const line = prompt.trimStart().split("\n", 1)[0]?.trim() ?? "";
  return line.length <= 2000 && ISSUE_URL.test(line) ? line : null;
}

export const MAX_PULL_DESCRIPTION = 60_000;

export const PullDraft = z.object({
  title: z.string(),
  description: z.string(),
  evidence: z.string().describe("What Deskhand saw. It stands above any description, and is kept up to date"),
  repositories: z
    .array(
      z.object({
        name: z.string(),
        baseBranch: z.string(),
        forge: z.string().nullable(),
        account: z.string().nullable().describe("As whom the caller would open it"),
      }),
    )
    .describe("Those with commits to offer. One that is on no connected forge gets no pull request"),
});
export type PullDraft = z.infer<typeof PullDraft>;

export const NewPullRequests = z.object({
  title: z.string().trim().min(1).max(200).optional(),
  description: z.string().max(MAX_PULL_DESCRIPTION).optional(),
});
export type NewPullRequests = z.infer<typeof NewPullRequests>;

export const forgeApi = {
  list: route({
    method: "GET",
    path: "/forges",
    summary: "List the connected forges",
    access: may("read", "installation"),
    response: z.array(Forge),
  }),
  connect: route({
    method: "POST",
    path: "/forges",
    summary: "Check a forge's token and store it, replacing the one for the same host",
    access: may("administer", "installation"),
    body: NewForge,
    response: Forge,
  }),
  remove: route({
    method: "DELETE",
    path: "/forges/:forge",
    summary: "Forget a forge and its token",
    access: may("administer", "installation"),
    response: Done,
  }),
  repositories: route({
    method: "GET",
    path: "/forges/:forge/repositories",
    summary: "List the repositories that a forge's token can push to",
    access: may("administer", "installation"),
    response: z.object({
      repositories: z.array(ForgeRepository),
      more: z.boolean().describe("The list was cut short"),
      warning: z.string().optional().describe("What the forge keeps from this token, and what to do"),
    }),
  }),
  issue: route({
    method: "GET",
    path: "/projects/:project/issue",
    summary: "Look up an issue that a task could start from",
    access: may("work", "project"),
    query: z.object({ url: z.string().trim().max(2000) }),
    response: Issue,
  }),
};

export const ownForgeApi = {
  list: route({
    method: "GET",
    path: "/me/forges",
    summary: "List the connected forges, and your own account on each",
    access: may("read", "account"),
    response: z.array(OwnForge),
  }),
  connect: route({
    method: "PUT",
    path: "/me/forges/:forge",
    summary: "Check and store your own token for a forge, so that your pull requests are opened as you",
    access: may("work", "account"),
    body: NewForge.pick({ token: true }),
    response: OwnForge,
  }),
  remove: route({
    method: "DELETE",
    path: "/me/forges/:forge",
    summary: "Forget your own token for a forge",
    access: may("work", "account"),
    response: Done,
  }),
};

export const pullApi = {
  draft: route({
    method: "GET",
    path: "/tasks/:task/pull-requests/draft",
    summary: "Show what opening pull requests would send",
    access: may("read", "task"),
    response: PullDraft,
  }),
  open: route({
    method: "POST",
    path: "/tasks/:task/pull-requests",
    summary: "Open a pull request for each changed repository that has none",
    access: may("work", "task"),
    body: NewPullRequests,
    response: Task,
  }),
  refresh: route({
    method: "POST",
    path: "/tasks/:task/pull-requests/refresh",
    summary: "Ask the forge about the task's pull requests now",
    access: may("work", "task"),
    response: Task,
  }),
  release: route({
    method: "POST",
    path: "/tasks/:task/pull-requests/release",
    summary: "Send the feedback that is held to the agent, and count the rounds afresh",
    access: may("work", "task"),
    response: Task,
  }),
};
