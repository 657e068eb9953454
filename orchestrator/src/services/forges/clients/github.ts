import { Octokit, type RestEndpointMethodTypes } from "@octokit/rest";
import { githubApiOf } from "./address.ts";
import { type CreateClient, type Discussion, type Pull, type Remark, webUrl } from "./client.ts";
import { ForgeError, instead } from "./errors.ts";
import { createActivity } from "./github-activity.ts";
import { readChecks } from "./github-checks.ts";
import { type Page, readLinkedPages } from "./paging.ts";
import { SSO_HEADER, ssoOmission } from "./sso.ts";

type PullData<Method extends "get" | "list"> = RestEndpointMethodTypes["pulls"][Method]["response"]["data"];
type User = { id: number | bigint; login: string } | null;

const verdictOf: Record<string, Discussion["verdicts"][number]["verdict"]> = {
  APPROVED: "approved",
  CHANGES_REQUESTED: "changes_requested",
  DISMISSED: "none",
};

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
  const { issues, pulls, repos, users } = octokit.rest;

  const all = async <T>(read: (page: Page) => Promise<{ data: T[]; headers: { link?: string } }>) =>
    (await readLinkedPages(read, (data) => data)).items;
  const tail = (address: string) => transport.tail(address, { authorization: `Bearer ${token}` });

  const toPull = (pull: PullData<"get"> | PullData<"list">[number]): Pull => ({
    number: pull.number,
    url: webUrl(pull.html_url, url) ?? url,
    state: pull.merged_at ? "merged" : pull.state === "open" ? "open" : "closed",
    head: pull.head.sha,
    branch: pull.head.repo?.id === pull.base.repo.id ? pull.head.ref : null,
    base: pull.base.ref,
    description: pull.body ?? "",
    mergeCommit: pull.merged_at ? pull.merge_commit_sha : null,
    mayConflict: "mergeable" in pull && pull.mergeable === false,
  });

  return {
    activity: createActivity(octokit, url, place),

    account: async () => (await users.getAuthenticated()).data.login,

    async repositories() {
      let warning: string | undefined;
      const { items, more } = await readLinkedPages(
        async (page) => {
          const reply = await repos.listForAuthenticatedUser({ sort: "pushed", ...page });
          warning ??= ssoOmission(String(reply.headers[SSO_HEADER]));
          return reply;
        },
        (data) => data,
      );
      const repositories = items
        .filter(({ archived, permissions }) => !archived && permissions?.push !== false)
        .map((each) => ({ path: each.full_name, description: each.description ?? "", private: each.private }));
      return { repositories, more, warning };
    },

    async issue(path, number) {
      const { data } = await issues.get({ ...place(path), issue_number: number });
      return { title: data.title, text: data.body ?? "", author: data.user?.login ?? "", open: data.state === "open" };
    },

    async pullsFrom(path, branch) {
      const head = `${place(path).owner}:${branch}`;
      const found = await all((page) => pulls.list({ ...place(path), head, state: "all", ...page }));
      // A filter that GitHub cannot resolve, as after the owner was renamed, is ignored.
      return found.map(toPull).filter((pull) => pull.branch === branch);
    },

    isProtected: async (path, branch) => (await repos.getBranch({ ...place(path), branch })).data.protected,

    createPull: async (path, { branch, base, title, description }) =>
      toPull((await pulls.create({ ...place(path), head: branch, base, title, body: description })).data),

    async retarget(path, number, base) {
      await pulls.update({ ...place(path), pull_number: number, base });
    },

    async describe(path, number, body) {
      await pulls.update({ ...place(path), pull_number: number, body });
    },

    pull: async (path, number) => toPull((await pulls.get({ ...place(path), pull_number: number })).data),

    checks: (path, pull) => readChecks({ octokit, repository: place(path), url, tail }, pull),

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
