import type { Check } from "@deskhand/protocol";
import { Octokit, type RestEndpointMethodTypes } from "@octokit/rest";
import { githubApiOf } from "./address.ts";
import { type CreateClient, type Discussion, type ForgeCheck, type Pull, type Remark, webUrl } from "./client.ts";
import { ForgeError, instead } from "./errors.ts";
import { hasNext, readPages } from "./paging.ts";

type PullData<Method extends "get" | "list"> = RestEndpointMethodTypes["pulls"][Method]["response"]["data"];
type Page = { page: number; per_page: number };
type User = { id: number | bigint; login: string } | null;

const FAILURES = ["failure", "timed_out", "startup_failure"];
const verdictOf: Record<string, Discussion["verdicts"][number]["verdict"]> = {
  APPROVED: "approved",
  CHANGES_REQUESTED: "changes_requested",
  DISMISSED: "none",
};

function stateOf({ status, conclusion }: { status: string; conclusion: string | null }): Check["state"] {
  if (status !== "completed" || conclusion === "action_required") return "pending";
  if (conclusion === "success") return "passed";
  return FAILURES.includes(conclusion ?? "") ? "failed" : "skipped";
}

function place(path: string): { owner: string; repo: string } {
  const [owner = "", repo = ""] = path.split("/");
  return { owner, repo };
}

export const createClient: CreateClient = ({ url, token }, transport) => {
  const baseUrl = githubApiOf(url);
  const quiet = () => {};
  const octokit = new Octokit({
    auth: token,
    baseUrl,
    userAgent: "deskhand",
    request: { fetch: transport.fetch },
    log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
  });
  // Octokit wraps what the transport throws, along with the request.
  octokit.hook.error("request", (error) => {
    throw error.cause instanceof ForgeError ? error.cause : error;
  });
  const { actions, checks, issues, pulls, repos, users } = octokit.rest;

  const pages = <D, T>(
    read: (page: Page) => Promise<{ data: D; headers: { link?: string } }>,
    pick: (data: D) => T[],
  ) =>
    readPages(async (page) => {
      const { data, headers } = await read({ page, per_page: 100 });
      return { items: pick(data), more: hasNext(headers.link) };
    });
  const all = async <T>(read: (page: Page) => Promise<{ data: T[]; headers: { link?: string } }>) =>
    (await pages(read, (data) => data)).items;

  const toPull = (pull: PullData<"get"> | PullData<"list">[number]): Pull => ({
    number: pull.number,
    url: webUrl(pull.html_url, url) ?? url,
    state: pull.merged_at ? "merged" : pull.state === "open" ? "open" : "closed",
    head: pull.head.sha,
    base: pull.base.ref,
    mergeCommit: pull.merged_at ? pull.merge_commit_sha : null,
    mayConflict: "mergeable" in pull && pull.mergeable === false,
  });

  function jobLog(path: string, id: number | bigint): Promise<string | null> {
    const request = actions.downloadJobLogsForWorkflowRun.endpoint({ ...place(path), job_id: id });
    return transport
      .tail(request.url, { authorization: `Bearer ${token}` })
      .catch(instead(null, "missing", "forbidden"));
  }

  async function checkRuns(path: string, ref: string): Promise<ForgeCheck[]> {
    const { items } = await pages(
      (page) => checks.listForRef({ ...place(path), ref, ...page }),
      (data) => data.check_runs,
    );
    return items.map((run) => ({
      name: run.name,
      state: stateOf(run),
      summary: run.output.title ?? "",
      url: webUrl(run.html_url, url),
      // A job of GitHub Actions has its check run's id.
      log: async () =>
        (run.app?.slug === "github-actions" ? await jobLog(path, run.id) : null) ??
        ([run.output.summary, run.output.text].filter(Boolean).join("\n\n") || null),
    }));
  }

  /** A fine-grained token cannot read check runs, but can read the jobs behind most of them. */
  async function jobs(path: string, head_sha: string): Promise<ForgeCheck[]> {
    const { data } = await actions.listWorkflowRunsForRepo({ ...place(path), head_sha, per_page: 30 });
    const found: ForgeCheck[] = [];
    for (const run of data.workflow_runs) {
      const { items } = await pages(
        (page) => actions.listJobsForWorkflowRun({ ...place(path), run_id: run.id, ...page }),
        (data) => data.jobs,
      );
      for (const job of items) {
        const log = () => jobLog(path, job.id);
        found.push({ name: job.name, state: stateOf(job), summary: "", url: webUrl(job.html_url, url), log });
      }
    }
    return found;
  }

  return {
    account: async () => (await users.getAuthenticated()).data.login,

    async repositories() {
      const { items, more } = await pages(
        (page) => repos.listForAuthenticatedUser({ sort: "pushed", ...page }),
        (data) => data,
      );
      const repositories = items
        .filter(({ archived, permissions }) => !archived && permissions?.push !== false)
        .map((each) => ({ path: each.full_name, description: each.description ?? "", private: each.private }));
      return { repositories, more };
    },

    async issue(path, number) {
      const { data } = await issues.get({ ...place(path), issue_number: number });
      return { title: data.title, text: data.body ?? "", author: data.user?.login ?? "", open: data.state === "open" };
    },

    async pullsFrom(path, branch) {
      const head = `${place(path).owner}:${branch}`;
      const found = await all((page) => pulls.list({ ...place(path), head, state: "all", ...page }));
      // A filter that GitHub cannot resolve, as after the owner was renamed, is ignored.
      const isOurs = ({ head, base }: (typeof found)[number]) => head.ref === branch && head.repo?.id === base.repo.id;
      return found.filter(isOurs).map(toPull);
    },

    createPull: async (path, { branch, base, title, description }) =>
      toPull((await pulls.create({ ...place(path), head: branch, base, title, body: description })).data),

    pull: async (path, number) => toPull((await pulls.get({ ...place(path), pull_number: number })).data),

    async checks(path, { head }) {
      const runs = (await checkRuns(path, head).catch(instead(null, "forbidden"))) ?? (await jobs(path, head));
      const { items } = await pages(
        (page) => repos.getCombinedStatusForRef({ ...place(path), ref: head, ...page }),
        (data) => data.statuses,
      );
      const statuses = items.map(
        ({ context, state, description, target_url }): ForgeCheck => ({
          name: context,
          state: state === "success" ? "passed" : state === "pending" ? "pending" : "failed",
          summary: description ?? "",
          url: webUrl(target_url, url),
        }),
      );
      return [...runs, ...statuses];
    },

    async discussion(path, number) {
      const pull = { ...place(path), pull_number: number };
      const reviews = await all((page) => pulls.listReviews({ ...pull, ...page }));
      const onLines = await all((page) => pulls.listReviewComments({ ...pull, ...page }));
      const general = await all((page) => issues.listComments({ ...place(path), issue_number: number, ...page }));
      const by = (user: User) => (user ? [{ id: Number(user.id), login: user.login }] : []);
      const remark = (id: string, user: User, text = "", place?: Remark["place"]): Remark[] =>
        by(user).map((author) => ({ id, author, text, place }));
      // The token's owner is shown their own review before they have sent it.
      const unsent = reviews.filter(({ state }) => state === "PENDING").map(({ id }) => String(id));
      return {
        remarks: [
          ...reviews
            .filter(({ state }) => state === "COMMENTED" || state === "CHANGES_REQUESTED")
            .flatMap(({ id, user, body }) => remark(`review-${id}`, user, body)),
          ...onLines
            .filter((comment) => !unsent.includes(String(comment.pull_request_review_id)))
            .flatMap(({ id, user, body, path, line, original_line }) =>
              remark(`line-${id}`, user, body, { path, line: line ?? original_line ?? null }),
            ),
          ...general.flatMap(({ id, user, body }) => remark(`comment-${id}`, user, body)),
        ],
        verdicts: reviews.flatMap(({ user, state }) => {
          const verdict = verdictOf[state];
          return verdict ? by(user).map((author) => ({ author, verdict })) : [];
        }),
      };
    },

    canWrite: (path, { login }) =>
      repos
        .getCollaboratorPermissionLevel({ ...place(path), username: login })
        .then(({ data }) => data.permission === "admin" || data.permission === "write", instead(false, "missing"))
        .catch(instead(null, "forbidden")),
  };
};
