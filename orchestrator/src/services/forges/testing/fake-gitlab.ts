import type { Person } from "../clients/client.ts";
import { type Asked, type Dialect, type FakeCheck, type FakePull, pageOf, people, type Reply } from "./fake.ts";

// GitLab's REST API v4, after its reference and its pages on paging, errors and rate limits.

const failure = (status: number, message: unknown): Reply => ({ status, body: { message } });
const NOT_FOUND = failure(404, "404 Not found");
const user = ({ id, login }: Person) => ({ id, username: login, state: "active" });
const accessLevels = { 1: 50, 2: 30, 3: 20 } as Record<string, number>;

function present(pull: FakePull, origin: string) {
  return {
    id: 1000 + pull.number,
    iid: pull.number,
    web_url: `${origin}/${pull.path}/-/merge_requests/${pull.number}`,
    state: pull.state === "open" ? "opened" : pull.state,
    title: pull.title,
    description: pull.description,
    source_branch: pull.branch,
    target_branch: pull.base,
    source_project_id: pull.foreign ? 2 : 1,
    target_project_id: 1,
    sha: pull.head,
    merge_commit_sha: pull.state === "merged" ? "c".repeat(40) : null,
    squash_commit_sha: null,
    has_conflicts: pull.conflict,
  };
}

async function createPull({ contents, body, url }: Asked, path: string): Promise<Reply> {
  const { source_branch: branch = "", target_branch: base = "", title = "", description = "" } = body;
  const head = await contents.headOf(path, branch);
  if (head === null) return failure(422, { source_branch: ["does not exist"] });
  const twin = contents.pulls.find(
    (each) => each.path === path && each.branch === branch && each.state === "open" && !each.foreign,
  );
  if (twin) return failure(409, [`Another open merge request already exists for this source branch: !${twin.number}`]);
  const number = contents.pulls.length + 1;
  const pull: FakePull = { path, number, branch, base, title, description, head, state: "open", conflict: false };
  contents.pulls.push(pull);
  return { status: 201, body: present(pull, url.origin) };
}

async function inProject(asked: Asked, path: string, rest: string): Promise<Reply> {
  const { contents, method, url } = asked;
  const page = <T>(all: T[]) => pageOf(url, all, 20);
  const [, prefix = rest, name = "", suffix = ""] =
    /^(merge_requests|issues|jobs|pipelines|members\/all|repository\/(?:commits|branches))\/([^/]+)(.*)$/.exec(rest) ??
    [];
  const pull = contents.pulls.find((each) => each.path === path && each.number === Number(name));
  const having = (wanted: string) => contents.verdicts.filter(({ verdict }) => verdict === wanted);
  const runOf = (id?: number) => contents.runs.find((run) => run.id === id);
  const pipeline = (id: number) => ({
    id,
    project_id: runOf(id)?.downstream === "foreign" ? 2 : 1,
    status: runOf(id)?.said ?? "running",
    web_url: `${url.origin}/${path}/-/pipelines/${id}`,
  });
  const jobs = (isWanted: (check: FakeCheck) => boolean) =>
    [...contents.checks.entries()]
      .filter(([, check]) => isWanted(check))
      .map(([id, { name, state, said, optional, url }]) => ({
        id,
        name,
        status: said ?? { pending: "running", passed: "success", failed: "failed", skipped: "failed" }[state],
        allow_failure: optional ?? state === "skipped",
        description: null,
        target_url: url ?? null,
      }));

  switch (`${method} ${prefix}${name && "/*"}${suffix}`) {
    case "GET issues/*": {
      const issue = contents.issues.find(({ number }) => number === Number(name));
      const author = user(people.stranger);
      return issue ? { body: { title: issue.title, description: issue.text, state: "opened", author } } : NOT_FOUND;
    }
    case "GET repository/branches/*":
      return { body: { protected: contents.protectedBranches.includes(decodeURIComponent(name)) } };
    case "POST merge_requests":
      return createPull(asked, path);
    case "GET merge_requests": {
      const branch = url.searchParams.get("source_branch");
      const found = contents.pulls.filter((each) => each.path === path && (!branch || each.branch === branch));
      return page(found.toReversed().map((each) => present(each, url.origin)));
    }
    case "PUT merge_requests/*":
      if (!pull) return NOT_FOUND;
      pull.base = asked.body.target_branch ?? pull.base;
      pull.description = asked.body.description ?? pull.description;
      return { body: present(pull, url.origin) };
    case "GET merge_requests/*":
      return pull ? { body: { ...present(pull, url.origin), head_pipeline: null } } : NOT_FOUND;
    case "GET merge_requests/*/notes": {
      const notes = contents.remarks.map(({ author, text, place }, index) => ({
        id: index + 1,
        type: place ? "DiffNote" : null,
        body: text,
        author: user(author),
        system: false,
        ...(place && { resolved: false, position: { new_path: place.path, new_line: place.line, old_line: null } }),
      }));
      const all = [{ id: 0, body: "added 1 commit", author: user(people.owner), system: true }, ...notes];
      return page(url.searchParams.get("sort") === "asc" ? all : all.toReversed());
    }
    case "GET merge_requests/*/approvals":
      return { body: { approved_by: having("approved").map(({ author }) => ({ user: user(author) })) } };
    case "GET merge_requests/*/reviewers":
      return page(
        having("changes_requested").map(({ author }) => ({ user: user(author), state: "requested_changes" })),
      );
    case "GET repository/commits/*/statuses":
      return page(jobs(({ commit, run }) => commit === name && !runOf(run)?.downstream));
    case "GET pipelines":
      return page([1, ...contents.runs.filter(({ downstream }) => !downstream).map(({ id }) => id)].map(pipeline));
    case "GET pipelines/*/jobs":
      return page(jobs(({ run = 1, triggers }) => run === Number(name) && !triggers));
    case "GET pipelines/*/bridges":
      return page(
        jobs(({ run = 1, triggers }) => run === Number(name) && !!triggers).map((job) => ({
          ...job,
          downstream_pipeline: pipeline(contents.checks[job.id]?.triggers ?? 0),
        })),
      );
    case "GET jobs/*/trace": {
      const log = contents.checks[Number(name)]?.log;
      return log === undefined ? NOT_FOUND : { body: log };
    }
    case "GET members/all/*":
      return accessLevels[name] ? { body: { id: Number(name), access_level: accessLevels[name] } } : NOT_FOUND;
    default:
      return { status: 404, body: { error: "404 Not Found" } };
  }
}

export const gitlab: Dialect = {
  chargesUnchanged: true,

  limitHeaders: ({ quota, resetSeconds }) => ({
    "ratelimit-limit": "5000",
    "ratelimit-remaining": String(quota),
    "ratelimit-reset": String(Math.floor(Date.now() / 1000) + resetSeconds),
  }),

  guard({ contents, headers, method, url }) {
    if (headers["private-token"] !== contents.token) return failure(401, "401 Unauthorized");
    if (contents.quota === 0) {
      return { status: 429, headers: { "retry-after": String(contents.resetSeconds) }, body: "Retry later\n" };
    }
    if (contents.throttled) return failure(429, { error: "This endpoint has been requested too many times." });
    if (!contents.forbidden?.test(`${method} ${url.pathname}`)) return undefined;
    const error_description = "The request requires higher privileges than provided by the access token.";
    return { status: 403, body: { error: "insufficient_scope", error_description, scope: "api" } };
  },

  async answer(asked) {
    const { contents, url } = asked;
    if (url.pathname === "/api/v4/user") return { body: user(people.owner) };
    if (url.pathname === "/api/v4/projects") {
      const writes = Number(url.searchParams.get("min_access_level")) >= 30;
      const paths = [...contents.repositories, ...(writes ? [] : ["others/library"])];
      const all = paths.map((path) => ({ path_with_namespace: path, description: null, visibility: "private" }));
      return pageOf(url, all, 20);
    }
    const [, id = "", rest = ""] = /^\/api\/v4\/projects\/([^/]+)\/(.+)$/.exec(url.pathname) ?? [];
    const path = decodeURIComponent(id);
    return contents.repositories.includes(path) ? inProject(asked, path, rest) : failure(404, "404 Project Not Found");
  },
};
