import type { Check } from "@deskhand/protocol";
import type * as z from "zod";
import { type CreateClient, type Discussion, type Person, type Pull, unread, webUrl } from "./client.ts";
import { ForgeError, instead } from "./errors.ts";
import { createActivity } from "./gitea-activity.ts";
import * as shapes from "./gitea-shapes.ts";
import { hasNext, readPages } from "./paging.ts";

const PAGE_SIZE = 50;
const WRITERS = ["write", "admin", "owner"];
const states: Record<string, Check["state"]> = {
  success: "passed",
  failure: "failed",
  error: "failed",
  warning: "skipped",
  skipped: "skipped",
};

/** Gitea and Forgejo. Neither publishes a JavaScript client. */
export const createClient: CreateClient = ({ url, token }, transport) => {
  const headers = { authorization: `token ${token}` };
  const escaped = (path: string) => path.split("/").map(encodeURIComponent).join("/");
  const repo = (path: string) => `repos/${escaped(path)}`;

  async function call<S extends z.ZodType>(route: string, shape: S, body?: object, method = body ? "POST" : "GET") {
    const response = await transport.fetch(`${url}/api/v1/${route}`, {
      method,
      headers: { ...headers, accept: "application/json", ...(body && { "content-type": "application/json" }) },
      body: body && JSON.stringify(body),
    });
    const parsed = shape.safeParse(await response.json().catch(() => undefined));
    if (parsed.success) return { data: parsed.data, headers: response.headers };
    throw new ForgeError("invalid", `${new URL(url).host} did not answer as Gitea or Forgejo does. Check the address.`);
  }
  const get = async <S extends z.ZodType>(route: string, shape: S) => (await call(route, shape)).data;

  /** Some lists have a `Link`, and others only a count. A server may also allow fewer than were asked for. */
  function pages<T>(route: string, shape: z.ZodType<T[]>) {
    let read = 0;
    return readPages(async (page) => {
      const address = `${route}${route.includes("?") ? "&" : "?"}limit=${PAGE_SIZE}&page=${page}`;
      const { data, headers } = await call(address, shape);
      read += data.length;
      return { items: data, more: hasNext(headers.get("link")) || read < Number(headers.get("x-total-count")) };
    });
  }

  const toPull = (pull: z.infer<typeof shapes.Pull>): Pull => ({
    number: pull.number,
    url: webUrl(pull.html_url, url) ?? url,
    state: pull.merged ? "merged" : pull.state === "open" ? "open" : "closed",
    head: pull.head.sha,
    branch: pull.head.repo_id === pull.base.repo_id ? pull.head.ref : null,
    base: pull.base.ref,
    description: pull.body,
    mergeCommit: pull.merge_commit_sha ?? null,
    mayConflict: !pull.mergeable,
  });

  /** Gitea Actions links a status to its job's page, and the API knows the job by another number. */
  async function jobLog(path: string, head: string, page: string): Promise<string | null> {
    const [place, number] = /\/actions\/runs\/(\d+)\/jobs\/\d+$/.exec(page) ?? [];
    if (!place) return null;
    // Only the repository's owner may list runs. For others, the number in the link is worth a try as the run's id.
    const { workflow_runs } = await get(`${repo(path)}/actions/runs?head_sha=${head}&limit=20`, shapes.Runs).catch(
      instead({ workflow_runs: [{ id: Number(number) }] }, "forbidden"),
    );
    for (const run of workflow_runs) {
      const jobs = shapes.Jobs.transform(({ jobs }) => jobs);
      const { items } = await pages(`${repo(path)}/actions/runs/${run.id}/jobs`, jobs);
      const job = items.find(({ html_url }) => html_url.endsWith(place));
      if (job) return transport.tail(`${url}/api/v1/${repo(path)}/actions/jobs/${job.id}/logs`, headers);
    }
    return null;
  }

  /** Only a repository's administrator may ask outright. Those who can be assigned write, or are in a team that reads. */
  async function mayWrite(path: string, { id }: Person): Promise<boolean | null> {
    const assignees = await get(`${repo(path)}/assignees`, shapes.list(shapes.User));
    if (!assignees.some((user) => user.id === id)) return false;
    // A person's own repository has no teams, and says so with a 405.
    const teams = await get(`${repo(path)}/teams`, shapes.list(shapes.Team)).catch(instead([], "invalid"));
    return teams.every((team) => WRITERS.includes(team.units_map?.["repo.code"] ?? team.permission)) ? true : null;
  }

  return {
    activity: createActivity({ url, repo, call, pages }),

    account: async () => (await get("user", shapes.User)).login,

    async repositories() {
      const { items, more } = await pages("user/repos", shapes.list(shapes.Repository));
      const repositories = items
        .filter(({ archived, permissions }) => !archived && permissions?.push !== false)
        .map((each) => ({ path: each.full_name, description: each.description, private: each.private }));
      return { repositories, more };
    },

    async issue(path, number) {
      const { title, body, user, state } = await get(`${repo(path)}/issues/${number}`, shapes.Issue);
      return { title, text: body, author: user?.login ?? "", open: state === "open" };
    },

    async pullsFrom(path, branch) {
      // The list has no filter for a branch. One that is over matters only if it ended a short while ago.
      const Pulls = shapes.list(shapes.Pull);
      const { items: open } = await pages(`${repo(path)}/pulls?state=open`, Pulls);
      const over = await get(`${repo(path)}/pulls?state=closed&sort=recentupdate&limit=${PAGE_SIZE}`, Pulls);
      return [...open, ...over]
        .filter(({ head, base }) => (head.ref === branch || head.label === branch) && head.repo_id === base.repo_id)
        .map(toPull);
    },

    isProtected: async (path, branch) =>
      (await get(`${repo(path)}/branches/${escaped(branch)}`, shapes.Branch)).protected,

    createPull: async (path, { branch, base, title, description }) =>
      toPull((await call(`${repo(path)}/pulls`, shapes.Pull, { head: branch, base, title, body: description })).data),

    async retarget(path, number, base) {
      await call(`${repo(path)}/pulls/${number}`, shapes.Pull, { base }, "PATCH");
    },

    async describe(path, number, body) {
      await call(`${repo(path)}/pulls/${number}`, shapes.Pull, { body }, "PATCH");
    },

    pull: async (path, number) => toPull(await get(`${repo(path)}/pulls/${number}`, shapes.Pull)),

    async checks(path, pull) {
      const { head } = pull;
      const statuses = shapes.Combined.transform(({ statuses }) => statuses);
      const { items, more } = await pages(`${repo(path)}/commits/${encodeURIComponent(head)}/status`, statuses);
      const found = items.map(({ context, status, description, target_url }) => ({
        name: context,
        state: states[status] ?? "pending",
        summary: description,
        url: webUrl(target_url, url),
        log: () => jobLog(path, head, target_url).catch(instead(null, "missing", "forbidden", "invalid")),
      }));
      return more ? [...found, unread(pull)] : found;
    },

    async discussion(path, number) {
      const found: Discussion = { remarks: [], verdicts: [] };
      const reviews = `${repo(path)}/pulls/${number}/reviews`;
      for (const review of (await pages(reviews, shapes.list(shapes.Review))).items) {
        const { id, user: author, state, body, dismissed } = review;
        if (!author || !["APPROVED", "REQUEST_CHANGES", "COMMENT"].includes(state)) continue;
        if (state !== "COMMENT") {
          const verdict = state === "APPROVED" ? "approved" : "changes_requested";
          found.verdicts.push({ author, verdict: dismissed ? "none" : verdict });
        }
        if (state !== "APPROVED") found.remarks.push({ id: `review-${id}`, author, text: body });
        if (review.comments_count === 0) continue;
        for (const comment of await get(`${reviews}/${id}/comments`, shapes.list(shapes.LineComment))) {
          if (!comment.user || comment.resolver) continue;
          const place = { path: comment.path, line: comment.position || comment.original_position || null };
          found.remarks.push({ id: `line-${comment.id}`, author: comment.user, text: comment.body, place });
        }
      }
      // This list is not paged.
      for (const { id, user, body } of await get(
        `${repo(path)}/issues/${number}/comments`,
        shapes.list(shapes.Comment),
      )) {
        if (user) found.remarks.push({ id: `comment-${id}`, author: user, text: body });
      }
      return found;
    },

    async canWrite(path, person) {
      const route = `${repo(path)}/collaborators/${encodeURIComponent(person.login)}/permission`;
      const told = await get(route, shapes.Permission)
        .then(({ permission }) => WRITERS.includes(permission), instead(false, "missing"))
        .catch(instead(null, "forbidden"));
      return told ?? mayWrite(path, person).catch(instead(null, "forbidden"));
    },
  };
};
