import { createRequesterFn, type RequestHandlerFn } from "@gitbeaker/requester-utils";
import {
  Branches,
  Commits,
  Issues,
  MergeRequestApprovals,
  MergeRequestNotes,
  type MergeRequestSchema,
  MergeRequests,
  ProjectMembers,
  Projects,
  Users,
} from "@gitbeaker/rest";
import * as z from "zod";
import { type CreateClient, type Discussion, MAX_ITEMS, type Pull, webUrl } from "./client.ts";
import { instead } from "./errors.ts";
import { createActivity } from "./gitlab-activity.ts";
import { readChecks } from "./gitlab-checks.ts";
import type { Transport } from "./transport.ts";

const DEVELOPER = 30;
const paged = { perPage: 100, maxPages: MAX_ITEMS / 100 };

// Gitbeaker's types leave these out.
const User = z.object({ id: z.number(), username: z.string() });
const Reviewers = z.array(z.object({ user: User, state: z.string() }));
const Approvals = z.object({ approved_by: z.array(z.object({ user: User })).default([]) });
const Position = z.object({ new_path: z.string(), new_line: z.number().nullish(), old_line: z.number().nullish() });

/** Gitbeaker's own requester answers a 429 with ten more requests at once, and makes no conditional ones. */
function requesterOver(transport: Transport) {
  const handle: RequestHandlerFn = async (endpoint, options) => {
    const { prefixUrl, searchParams, method, headers, body } = options ?? {};
    const url = new URL(endpoint, String(prefixUrl).replace(/\/?$/, "/"));
    url.search = String(searchParams ?? "");
    const call = { method: String(method), headers: z.record(z.string(), z.string()).parse(headers), body };
    const response = await transport.fetch(url, call);
    const parsed = (await response.json()) as Record<string, unknown>;
    return { status: response.status, headers: Object.fromEntries(response.headers), body: parsed };
  };
  return createRequesterFn(async (_resource, request) => request, handle);
}

export const createClient: CreateClient = ({ url, token }, transport) => {
  const options = { host: url, token, requesterFn: requesterOver(transport), queryTimeout: null, rateLimits: {} };
  const mergeRequests = new MergeRequests(options);
  const commits = new Commits(options);
  const person = ({ id, username }: z.infer<typeof User>) => ({ id, login: username });
  const projectOf = (path: string) => `projects/${encodeURIComponent(path)}`;
  /** By merge request, the commit that its pipeline ran on, where that is a trial merge. */
  const trialMerges = new Map<number, string>();

  const toPull = (request: MergeRequestSchema): Pull => ({
    number: request.iid,
    url: webUrl(request.web_url, url) ?? url,
    // It is `locked` for the moment that a merge takes.
    state: request.state === "merged" || request.state === "closed" ? request.state : "open",
    head: request.sha ?? "",
    branch: request.source_project_id === request.target_project_id ? request.source_branch : null,
    base: request.target_branch,
    description: request.description ?? "",
    mergeCommit: request.merge_commit_sha ?? request.squash_commit_sha,
    mayConflict: request.has_conflicts,
  });

  /** The newest pipeline may still be that of an earlier commit. */
  async function testedCommit(path: string, { number, head }: Pull): Promise<string> {
    const trial = trialMerges.get(number);
    const commit = trial ? await commits.show(path, trial).catch(instead(null, "missing")) : null;
    return commit?.parent_ids?.includes(head) ? commit.id : head;
  }

  return {
    activity: createActivity({ url, token }, transport),

    account: async () => (await new Users(options).showCurrentUser()).username,

    async repositories() {
      const found = await new Projects(options).all<false, "offset">({
        ...paged,
        membership: true,
        minAccessLevel: DEVELOPER,
        archived: false,
        orderBy: "last_activity_at",
        sort: "desc",
      });
      const repositories = found.map((project) => ({
        path: project.path_with_namespace,
        description: project.description ?? "",
        private: project.visibility !== "public",
      }));
      return { repositories, more: found.length >= MAX_ITEMS };
    },

    async issue(path, number) {
      const { title, description, author, state } = await new Issues(options).show(number, { projectId: path });
      return { title, text: description ?? "", author: User.parse(author).username, open: state === "opened" };
    },

    async pullsFrom(path, sourceBranch) {
      const found = await mergeRequests.all({ ...paged, projectId: path, sourceBranch });
      return found.map(toPull).filter((pull) => pull.branch !== null);
    },

    isProtected: async (path, branch) => (await new Branches(options).show(path, branch)).protected,

    createPull: async (path, { branch, base, title, description }) =>
      toPull(await mergeRequests.create(path, branch, base, title, { description: withoutQuickActions(description) })),

    async retarget(path, number, base) {
      await mergeRequests.edit(path, number, { targetBranch: base });
    },

    async describe(path, number, description) {
      await mergeRequests.edit(path, number, { description: withoutQuickActions(description) });
    },

    async pull(path, number) {
      const request = await mergeRequests.show(path, number);
      const pipeline = request.head_pipeline;
      if (pipeline && /^refs\/merge-requests\/\d+\/(merge|train)$/.test(pipeline.ref)) {
        trialMerges.set(number, pipeline.sha);
      }
      return toPull(request);
    },

    async checks(path, pull) {
      if (!pull.head) return [];
      const source = { transport, project: `${url}/api/v4/${projectOf(path)}`, headers: { "private-token": token } };
      return readChecks(source, pull, await testedCommit(path, pull));
    },

    async discussion(path, number) {
      const notes = await new MergeRequestNotes(options).all(path, number, { ...paged, sort: "desc" });
      const approvals = await new MergeRequestApprovals(options).showConfiguration(path, { mergerequestIId: number });
      const { body } = await mergeRequests.requester.get(`${projectOf(path)}/merge_requests/${number}/reviewers`, {
        searchParams: { perPage: 100 },
      });
      const verdicts: Discussion["verdicts"] = [
        ...Approvals.parse(approvals).approved_by.map(({ user }) => ({
          author: person(user),
          verdict: "approved" as const,
        })),
        ...Reviewers.parse(body)
          .filter(({ state }) => state === "requested_changes")
          .map(({ user }) => ({ author: person(user), verdict: "changes_requested" as const })),
      ];
      const remarks = notes
        .filter(({ system, resolved }) => !system && resolved !== true)
        .reverse()
        .map(({ id, author, body, position }) => {
          const at = Position.safeParse(position).data;
          const place = at && { path: at.new_path, line: at.new_line ?? at.old_line ?? null };
          return { id: `note-${id}`, author: person(User.parse(author)), text: body, place };
        });
      return { remarks, verdicts };
    },

    canWrite: (path, { id }) =>
      new ProjectMembers(options)
        .show(path, id, { includeInherited: true })
        .then(({ access_level }) => access_level >= DEVELOPER, instead(false, "missing"))
        .catch(instead(null, "forbidden")),
  };
};

/** GitLab obeys a line such as `/merge` in a description, and much of this one was written by an agent. */
export function withoutQuickActions(description: string): string {
  // GitLab drops carriage returns before it looks, so one could stand between the slash and the word.
  return description.replaceAll("\r", "").replace(/^([ \t]*)\/(?=[a-z_]+(?:\s|$))/gim, "$1\\/");
}
