import type { Person } from "../clients/client.ts";
import {
  type Asked,
  type Dialect,
  type FakeCheck,
  type FakePull,
  type FakeRun,
  pageOf,
  people,
  type Reply,
} from "./fake.ts";

// GitHub Enterprise Server's REST API, after its OpenAPI description and its pages on paging and rate limits.

const failure = (status: number, message: string, errors?: object[]): Reply => ({
  status,
  body: { message, errors, documentation_url: "https://docs.example/rest", status: String(status) },
});
const NOT_FOUND = failure(404, "Not Found");
const user = ({ id, login }: Person) => ({ id, login, type: "User" });
const permissions = { olga: "admin", walt: "write", rita: "read" } as Record<string, string>;

function present(pull: FakePull, origin: string) {
  return {
    number: pull.number,
    html_url: `${origin}/${pull.path}/pull/${pull.number}`,
    state: pull.state === "open" ? "open" : "closed",
    title: pull.title,
    body: pull.description,
    merged_at: pull.state === "merged" ? "2026-01-02T03:04:05Z" : null,
    // Before a merge, this is a trial merge.
    merge_commit_sha: "c".repeat(40),
    head: { ref: pull.branch, sha: pull.head, repo: { id: pull.foreign ? 2 : 1 } },
    base: { ref: pull.base, repo: { id: 1 } },
  };
}

function job({ name, state, said }: FakeCheck, id: number, origin: string) {
  const conclusion = said ?? { pending: null, passed: "success", failed: "failure", skipped: "skipped" }[state];
  return { id, name, status: conclusion ? "completed" : "in_progress", conclusion, html_url: `${origin}/runs/${id}` };
}

async function createPull({ contents, body, url }: Asked, path: string): Promise<Reply> {
  const { head: branch = "", base = "", title = "", body: description = "" } = body;
  const invalid = (error: object) => failure(422, "Validation Failed", [{ resource: "PullRequest", ...error }]);
  const head = await contents.headOf(path, branch);
  if (head === null) return invalid({ field: "head", code: "invalid" });
  if (
    contents.pulls.some(
      (each) => each.path === path && each.branch === branch && each.state === "open" && !each.foreign,
    )
  ) {
    return invalid({ code: "custom", message: `A pull request already exists for team:${branch}.` });
  }
  const number = contents.pulls.length + 1;
  const pull: FakePull = { path, number, branch, base, title, description, head, state: "open", conflict: false };
  contents.pulls.push(pull);
  return { status: 201, body: { ...present(pull, url.origin), mergeable: null } };
}

async function inRepository(asked: Asked, path: string, rest: string): Promise<Reply> {
  const { contents, method, url, storage } = asked;
  const page = <T>(all: T[], wrap?: (items: T[]) => unknown) => pageOf(url, all, 30, wrap);
  const [, name = ""] = rest.split("/");
  const route = `${method} ${rest.replace(/^(pulls|issues|branches|commits|collaborators|actions\/(?:runs|jobs))\/[^/]+/, "$1/*")}`;
  const pull = contents.pulls.find((each) => each.path === path && each.number === Number(name));
  const checksOf = (commit: string | null | undefined, jobs: boolean) =>
    [...contents.checks.entries()].filter(([, each]) => each.commit === commit && "log" in each === jobs);
  const remarks = [...contents.remarks.entries()];

  switch (route) {
    case "GET issues/*": {
      const issue = contents.issues.find(({ number }) => number === Number(name));
      return issue ? { body: { ...issue, body: issue.text, state: "open", user: user(people.stranger) } } : NOT_FOUND;
    }
    case "GET branches/*":
      return { body: { protected: contents.protectedBranches.includes(decodeURIComponent(name)) } };
    case "POST pulls":
      return createPull(asked, path);
    case "GET pulls": {
      const [head, state] = [url.searchParams.get("head"), url.searchParams.get("state") ?? "open"];
      const found = contents.pulls.filter((each) => each.path === path && (!head || head === `team:${each.branch}`));
      const all = found.toReversed().map((each) => present(each, url.origin));
      return page(all.filter((each) => state === "all" || each.state === state));
    }
    case "PATCH pulls/*":
      if (!pull) return NOT_FOUND;
      pull.base = asked.body.base ?? pull.base;
      pull.description = asked.body.body ?? pull.description;
      return { body: present(pull, url.origin) };
    case "GET pulls/*":
      return pull
        ? { body: { ...present(pull, url.origin), mergeable: !pull.conflict, mergeable_state: contents.mergeState } }
        : NOT_FOUND;
    case "GET pulls/*/reviews":
      return page(
        contents.verdicts.map(({ author, verdict }, id) => ({
          id,
          user: user(author),
          state: verdict.toUpperCase(),
          body: verdict === "approved" ? "Looks good" : "",
        })),
      );
    case "GET pulls/*/comments":
      return page(
        remarks.flatMap(([id, { author, text, place }]) =>
          place ? [{ id, user: user(author), body: text, pull_request_review_id: 9000, ...place }] : [],
        ),
      );
    case "GET issues/*/comments":
      return page(
        remarks.flatMap(([id, { author, text, place }]) => (place ? [] : [{ id, user: user(author), body: text }])),
      );
    case "GET commits/*/check-runs": {
      const extra = { app: { slug: "github-actions" }, output: { title: null, summary: null, text: null } };
      const runs = checksOf(name, true).map(([id, check]) => ({
        ...job(check, id, url.origin),
        ...extra,
        check_suite: { id: 500 + (check.run ?? 1) },
      }));
      return page(runs, (check_runs) => ({ total_count: runs.length, check_runs }));
    }
    case "GET commits/*/status": {
      const all = checksOf(name, false).map(([id, { name, state, url }]) => ({
        id,
        context: name,
        state: { pending: "pending", passed: "success", failed: "failure", skipped: "success" }[state],
        description: null,
        target_url: url ?? null,
      }));
      // With no statuses at all, the combined state is still "pending".
      return page(all, (statuses) => ({ state: "pending", sha: name, total_count: all.length, statuses }));
    }
    case "GET actions/runs": {
      const hasFirst = checksOf(url.searchParams.get("head_sha"), true).some(([, { run = 1 }]) => run === 1);
      const runs: FakeRun[] = [...(hasFirst ? [{ id: 1, said: null }] : []), ...contents.runs];
      const all = runs.toReversed().map(({ id, said, workflow = 1, event = "pull_request", minutes = 0 }) => ({
        id,
        name: `Workflow ${workflow}`,
        workflow_id: workflow,
        check_suite_id: 500 + id,
        event,
        created_at: new Date(0).toISOString(),
        updated_at: new Date(minutes * 60_000).toISOString(),
        status: said ? "completed" : "queued",
        conclusion: said,
        html_url: `${url.origin}/${path}/actions/runs/${id}`,
      }));
      return page(all, (workflow_runs) => ({ total_count: all.length, workflow_runs }));
    }
    case "GET actions/runs/*/jobs": {
      // The first run's jobs are those of the commit that the pull request is at.
      const all = checksOf(contents.pulls.findLast((each) => each.path === path)?.head, true)
        .filter(([, { run = 1 }]) => run === Number(rest.split("/")[2]))
        .map(([id, check]) => job(check, id, url.origin));
      return page(all, (jobs) => ({ total_count: all.length, jobs }));
    }
    case "GET actions/jobs/*/logs":
      return { status: 302, headers: { location: `${storage}/${rest.split("/")[2]}` } };
    case "GET collaborators/*/permission":
      return { body: { permission: permissions[name] ?? "none" } };
    default:
      return NOT_FOUND;
  }
}

export const github: Dialect = {
  chargesUnchanged: false,

  limitHeaders: ({ quota, resetSeconds }) => ({
    "x-ratelimit-limit": "5000",
    "x-ratelimit-remaining": String(quota),
    "x-ratelimit-reset": String(Math.floor(Date.now() / 1000) + resetSeconds),
  }),

  guard({ contents, headers, method, url }) {
    if (!headers["user-agent"]) return failure(403, "Request forbidden by administrative rules.");
    const token = headers.authorization?.replace(/^(token|bearer) /i, "");
    if (token === contents.ownToken) {
      contents.askedWithOwn.push(`${method} ${url.pathname}`);
      if (url.pathname === "/api/v3/user") return { body: user(people.writer) };
    } else if (token !== contents.token) return failure(401, "Bad credentials");
    if (contents.quota === 0) return failure(403, "API rate limit exceeded for user ID 1.");
    if (contents.throttled) return failure(403, "You have exceeded a secondary rate limit.");
    const [, owner = ""] = /\/repos\/([^/]+)/.exec(url.pathname) ?? [];
    if (contents.unauthorized.includes(owner)) {
      const sso = `required; url=${url.origin}/orgs/${owner}/sso?authorization_request=A1`;
      return {
        ...failure(403, "Resource protected by organization SAML enforcement."),
        headers: { "x-github-sso": sso },
      };
    }
    if (contents.forbidden?.test(`${method} ${url.pathname}`)) {
      return failure(403, "Resource not accessible by personal access token");
    }
    return undefined;
  },

  async answer(asked) {
    const { contents, url } = asked;
    if (url.pathname === "/api/v3/user") return { body: user(people.owner) };
    if (url.pathname === "/api/v3/user/repos") {
      const common = { description: null, private: true, archived: false, permissions: { push: true } };
      const readOnly = { ...common, full_name: "others/library", permissions: { push: false } };
      const shown = contents.repositories.filter((path) => !contents.unauthorized.includes(path.split("/")[0] ?? ""));
      const { body, headers } = pageOf(url, [...shown.map((full_name) => ({ ...common, full_name })), readOnly], 30);
      const ids = contents.unauthorized.map((_name, index) => 700 + index).join();
      return { body, headers: { ...headers, ...(ids && { "x-github-sso": `partial-results; organizations=${ids}` }) } };
    }
    const [, path = "", rest = ""] = /^\/api\/v3\/repos\/([^/]+\/[^/]+)\/(.+)$/.exec(url.pathname) ?? [];
    return contents.repositories.includes(path) ? inRepository(asked, path, rest) : NOT_FOUND;
  },
};
