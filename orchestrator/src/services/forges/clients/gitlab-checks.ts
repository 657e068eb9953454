import type { Check } from "@deskhand/protocol";
import * as z from "zod";
import { type ForgeCheck, type Pull, unread, webUrl } from "./client.ts";
import { instead } from "./errors.ts";
import { hasNext, readPages } from "./paging.ts";
import type { Transport } from "./transport.ts";

interface Source {
  transport: Transport;
  /** The project's address in the API. */
  project: string;
  headers: Record<string, string>;
}

const Pipeline = z.object({
  id: z.number(),
  project_id: z.number().optional(),
  status: z.string(),
  web_url: z.string().nullish(),
});
type Pipeline = z.infer<typeof Pipeline>;

/** A job, a trigger job or a status from outside. All three are numbered in one series. */
const Job = z.object({
  id: z.number(),
  name: z.string(),
  status: z.string(),
  allow_failure: z.boolean().nullish(),
  description: z.string().nullish(),
  target_url: z.string().nullish(),
  web_url: z.string().nullish(),
  downstream_pipeline: Pipeline.nullish(),
});
type Job = z.infer<typeof Job>;

/** Each takes two requests at every look. Of any further child, only its own status is shown. */
const MAX_CHILDREN = 30;
const MAX_PIPELINES = 20;

function standingOf({ status, allow_failure }: Job): Pick<Check, "state" | "summary" | "stalled"> {
  if (status === "success") return { state: "passed", summary: "" };
  if (status === "skipped") return { state: "skipped", summary: "" };
  if (!["failed", "canceled", "manual"].includes(status)) return { state: "pending", summary: "" };
  // A manual job that may fail is optional. Any other blocks its pipeline.
  if (allow_failure) return { state: "skipped", summary: "" };
  if (status === "manual") return { state: "pending", summary: "It waits for a person to start it.", stalled: true };
  return { state: "failed", summary: status === "canceled" ? "It was cancelled." : "" };
}

/** Whether something waits for a person, and nothing else is under way. */
function isBlocked(checks: Check[]): boolean {
  const pending = checks.filter(({ state }) => state === "pending");
  return pending.length > 0 && pending.every(({ stalled }) => stalled);
}

/** The statuses of a commit, with the jobs of its child pipelines, which GitLab leaves out of those. */
export async function readChecks(source: Source, pull: Pull, commit: string): Promise<ForgeCheck[]> {
  const { transport, project, headers } = source;
  let isCut = false;
  let children = 0;

  async function list<T>(route: string, shape: z.ZodType<T>, query = {}): Promise<T[]> {
    const { items, more } = await readPages(async (page) => {
      const search = new URLSearchParams({ ...query, per_page: "100", page: String(page) });
      const reply = await transport.fetch(`${project}/${route}?${search}`, { headers });
      return { items: z.array(shape).parse(await reply.json()), more: hasNext(reply.headers.get("link")) };
    });
    isCut ||= more;
    return items;
  }

  const checkOf = (job: Job): ForgeCheck => {
    const standing = standingOf(job);
    return {
      ...standing,
      name: job.name,
      summary: job.description || standing.summary,
      url: webUrl(job.target_url ?? job.web_url, pull.url) ?? `${pull.url}/pipelines`,
      // A status from outside has no log, and neither has a trigger job.
      log: () =>
        transport.tail(`${project}/jobs/${job.id}/trace`, headers).catch(instead(null, "missing", "forbidden")),
    };
  };

  /** A pipeline of another project is left to its trigger job: its logs are not this task's to read. */
  async function triggersOf(parent: Pipeline): Promise<Job[]> {
    const triggers = await list(`pipelines/${parent.id}/bridges`, Job);
    return triggers.map((job) =>
      job.downstream_pipeline?.project_id === parent.project_id ? job : { ...job, downstream_pipeline: null },
    );
  }

  async function childOf(trigger: Job, child: Pipeline): Promise<ForgeCheck[]> {
    const read = async () => [...(await list(`pipelines/${child.id}/jobs`, Job)), ...(await triggersOf(child))];
    const jobs = ++children > MAX_CHILDREN ? [] : await read().catch(instead<Job[]>([], "missing", "forbidden"));
    const found =
      jobs.length > 0 ? await checksOf(jobs) : [{ ...checkOf({ ...child, name: "pipeline" }), log: undefined }];
    return found.map((check) => ({
      ...check,
      name: `${trigger.name} / ${check.name}`,
      state: check.state === "failed" && trigger.allow_failure ? "skipped" : check.state,
    }));
  }

  async function checksOf(jobs: Job[]): Promise<ForgeCheck[]> {
    const found: { check: ForgeCheck; isUnbegun?: boolean }[] = [];
    for (const job of jobs) {
      const below = job.downstream_pipeline ? await childOf(job, job.downstream_pipeline) : [];
      const check = checkOf(job);
      // A trigger job that waits for its child is shown by the child's jobs.
      if (check.state !== "pending" || !isBlocked(below)) found.push({ check, isUnbegun: job.status === "created" });
      found.push(...below.map((check) => ({ check })));
    }
    const blocked = isBlocked(found.filter(({ isUnbegun }) => !isUnbegun).map(({ check }) => check));
    return found.map(({ check, isUnbegun }) =>
      blocked && isUnbegun ? { ...check, state: "skipped", summary: "It comes after a manual job." } : check,
    );
  }

  const statuses = await list(`repository/commits/${encodeURIComponent(commit)}/statuses`, Job);
  const newest = new Map(statuses.toSorted((a, b) => a.id - b.id).map((status) => [status.name, status]));
  // A project may have its pipelines turned off, and still take statuses from outside.
  const pipelines = await list("pipelines", Pipeline, { sha: commit }).catch(instead([], "missing", "forbidden"));
  isCut ||= pipelines.length > MAX_PIPELINES;
  for (const pipeline of pipelines.slice(0, MAX_PIPELINES)) {
    for (const trigger of await triggersOf(pipeline)) {
      if (trigger.id >= (newest.get(trigger.name)?.id ?? 0)) newest.set(trigger.name, trigger);
    }
  }
  const found = await checksOf([...newest.values()]);
  return isCut ? [...found, unread(pull)] : found;
}
