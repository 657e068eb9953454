import type { Check } from "@deskhand/protocol";
import type { Octokit } from "@octokit/rest";
import { type ForgeCheck, type Pull, unread, webUrl } from "./client.ts";
import { instead } from "./errors.ts";
import { readLinkedPages } from "./paging.ts";

interface Source {
  octokit: Octokit;
  repository: { owner: string; repo: string };
  /** The forge's own address. */
  url: string;
  tail(address: string): Promise<string>;
}

interface Progress {
  status: string | null;
  conclusion: string | null;
}

/** A check run, or the job of GitHub Actions behind one. `suite` is what the jobs of one workflow run share. */
interface Job extends Progress, Pick<ForgeCheck, "name" | "url" | "log"> {
  title?: string | null;
  suite: string;
}

interface Run extends Progress {
  id: number | bigint;
  name?: string | null;
  html_url: string;
  workflow_id: number | bigint;
  event: string;
  created_at: string;
  updated_at: string;
  check_suite_id?: number | bigint;
}

/** Without the check runs, each workflow run takes a request of its own. */
const MAX_RUNS = 50;
/** How long a run may take to stop once another has cancelled it. */
const STOPPING_MS = 2 * 60_000;
const CANCELLED = "It ran out of time, or was cancelled.";
const HIDDEN = "This token cannot read them, as a classic one can.";

const suiteOf = (run: Run) => String(run.check_suite_id ?? `run ${run.id}`);

function standingOf({ status, conclusion }: Progress): Pick<Check, "state" | "summary" | "stalled"> {
  if (conclusion === "action_required" || status === "waiting") {
    return { state: "pending", summary: "It waits for an approval or another action.", stalled: true };
  }
  if (status !== "completed") return { state: "pending", summary: "" };
  if (conclusion === "success") return { state: "passed", summary: "" };
  if (conclusion === "skipped" || conclusion === "neutral") return { state: "skipped", summary: "" };
  // A job that passes its `timeout-minutes` is reported as cancelled, and not as timed out.
  return { state: "failed", summary: conclusion === "cancelled" ? CANCELLED : "" };
}

const stoppedFor = (run: Run, other: Run) => Date.parse(run.updated_at) - Date.parse(other.created_at) <= STOPPING_MS;

/**
 * A workflow's `concurrency` cancels a run when another starts, even on the same commit. One push often starts two, as
 * `push` and as `pull_request`. Those may have different jobs, so one that ran on beside the other is not replaced.
 */
const isReplaced = (run: Run, runs: Run[]) =>
  runs.some(
    (other) =>
      other.id > run.id &&
      other.workflow_id === run.workflow_id &&
      (other.event === run.event || stoppedFor(run, other)) &&
      other.conclusion !== "skipped",
  );

function checksOf(jobs: Job[], runs: Run[], url: string): ForgeCheck[] {
  const replaced = new Set(runs.filter((run) => isReplaced(run, runs)).map(suiteOf));
  const failing = new Set(jobs.filter(({ conclusion }) => conclusion === "failure").map(({ suite }) => suite));
  // A run that is queued, waits for approval or could not start has no job to speak for it.
  const jobless = runs
    .filter((run) => run.conclusion !== "success" && run.conclusion !== "skipped" && !replaced.has(suiteOf(run)))
    .filter((run) => !jobs.some(({ suite }) => suite === suiteOf(run)))
    .map((run): Job => ({ ...run, name: run.name || "Workflow", url: webUrl(run.html_url, url), suite: suiteOf(run) }));
  return [...jobs, ...jobless]
    .filter(({ conclusion, suite }) => conclusion !== "cancelled" || !replaced.has(suite))
    .map((job) => {
      const standing = standingOf(job);
      // One failure cancels the rest of a matrix, whose logs would crowd out the one that tells why.
      const log = job.conclusion === "cancelled" && failing.has(job.suite) ? undefined : job.log;
      return { ...standing, name: job.name, summary: job.title || standing.summary, url: job.url, log };
    });
}

/** All that GitHub says of a pull request's newest commit: check runs, workflow runs and commit statuses. */
export async function readChecks({ octokit, repository, url, tail }: Source, pull: Pull): Promise<ForgeCheck[]> {
  const { actions, checks, pulls, repos } = octokit.rest;
  let isCut = false;
  const whole = <T>({ items, more }: { items: T[]; more: boolean }): T[] => {
    isCut ||= more;
    return items;
  };

  function jobLog(job_id: number | bigint): Promise<string | null> {
    const request = actions.downloadJobLogsForWorkflowRun.endpoint({ ...repository, job_id });
    return tail(request.url).catch(instead(null, "missing", "forbidden"));
  }

  async function checkRuns(): Promise<Job[]> {
    const found = await readLinkedPages(
      (page) => checks.listForRef({ ...repository, ref: pull.head, ...page }),
      (data) => data.check_runs,
    );
    return whole(found).map(({ id, name, status, conclusion, html_url, output, app, check_suite }) => ({
      ...{ name, status, conclusion, title: output.title },
      suite: String(check_suite?.id),
      url: webUrl(html_url, url),
      // A job of GitHub Actions has its check run's id.
      log: async () =>
        (app?.slug === "github-actions" ? await jobLog(id) : null) ??
        ([output.summary, output.text].filter(Boolean).join("\n\n") || null),
    }));
  }

  const workflowRuns = (): Promise<Run[]> =>
    readLinkedPages(
      (page) => actions.listWorkflowRunsForRepo({ ...repository, head_sha: pull.head, ...page }),
      (data) => data.workflow_runs,
    ).then(whole);

  /** A fine-grained token cannot read check runs, but can read the jobs behind those of GitHub Actions. */
  async function jobsOf(runs: Run[]): Promise<Job[]> {
    const jobs: Job[] = [];
    for (const run of runs.slice(0, MAX_RUNS)) {
      const found = await readLinkedPages(
        (page) => actions.listJobsForWorkflowRun({ ...repository, run_id: Number(run.id), ...page }),
        (data) => data.jobs,
      );
      for (const { id, name, status, conclusion, html_url } of whole(found)) {
        jobs.push({ name, status, conclusion, suite: suiteOf(run), url: webUrl(html_url, url), log: () => jobLog(id) });
      }
    }
    return jobs;
  }

  /** Stands for the check runs of other apps. GitHub's verdict on the whole pull request covers them. */
  async function hidden(): Promise<ForgeCheck> {
    const { data } = await pulls.get({ ...repository, pull_number: pull.number });
    const check = { name: "Checks of other apps", url: `${pull.url}/checks` };
    return data.head.sha === pull.head && ["clean", "has_hooks"].includes(data.mergeable_state)
      ? { ...check, state: "skipped", summary: `${HIDDEN} GitHub says that all checks pass.` }
      : { ...check, state: "pending", summary: `${HIDDEN} GitHub has not said that they pass.`, stalled: true };
  }

  async function statuses(): Promise<ForgeCheck[]> {
    const found = await readLinkedPages(
      (page) => repos.getCombinedStatusForRef({ ...repository, ref: pull.head, ...page }),
      (data) => data.statuses,
    );
    return whole(found).map(({ context, state, description, target_url }) => ({
      name: context,
      state: state === "success" ? "passed" : state === "pending" ? "pending" : "failed",
      summary: description ?? "",
      url: webUrl(target_url, url),
    }));
  }

  const visible = await checkRuns().catch(instead(null, "forbidden"));
  // A server may have GitHub Actions turned off.
  const runs = await workflowRuns().catch(
    visible ? instead<Run[]>([], "forbidden", "missing") : instead([], "missing"),
  );
  const found = [...checksOf(visible ?? (await jobsOf(runs)), runs, url), ...(await statuses())];
  return [...found, ...(visible ? [] : [await hidden()]), ...(isCut ? [unread(pull)] : [])];
}
