import type { Check, PullRequest } from "@deskhand/protocol";
import { oneLine } from "../../base/untrusted.ts";
import { describeConflict } from "../../engine/tasks/create-workflow.ts";
import type { Person } from "../../services/forges/clients/client.ts";
import { upstreamRef } from "../../services/git/context/git.ts";
import { findSettings } from "../../work/projects/queries.ts";
import { fillPrompt } from "../../work/turns/templates.ts";
import { conflictIn } from "../changes/hand-back.ts";
import type { Context, Reading, Subject } from "./context.ts";
import { type Feedback, reviewOf } from "./feedback.ts";
import { isOwn } from "./own-words.ts";
import { tryMerging } from "./work.ts";

export interface Observation {
  shown: Pick<PullRequest, "checks" | "review" | "conflict">;
  /** What the agent has not had. */
  feedback: Feedback[];
  /** The failed checks and the conflict that it has had, and that still stand on the same commit. */
  unmended: Feedback[];
  /** The keys of comments by people without write access. */
  ignored: string[];
  /** Those who commented, and whose access the forge would not tell. */
  unknown: string[];
}

const MAX_CHECKS = 200;
const ORDER: Check["state"][] = ["failed", "pending", "passed", "skipped"];

/** Reads an open pull request's checks and discussion. It changes nothing. */
export async function observe(
  context: Context,
  subject: Subject,
  { client, path, pull }: Reading,
): Promise<Observation> {
  const { task, repository, row } = subject;
  const checks = (await client.checks(path, pull))
    .map((check) => ({ ...check, name: oneLine(check.name, 200), summary: oneLine(check.summary, 300) }))
    .sort((a, b) => ORDER.indexOf(a.state) - ORDER.indexOf(b.state) || a.name.localeCompare(b.name))
    .slice(0, MAX_CHECKS);
  const discussion = await client.discussion(path, pull.number);
  const conflict = pull.mayConflict ? await conflictOf(context, subject) : null;

  const handled = new Set(row.handled);
  const remarks = discussion.remarks.filter(({ id, text }) => text.trim() !== "" && !isOwn(text) && !handled.has(id));
  const access = new Map<number, boolean | null>();
  for (const { author } of [...remarks, ...discussion.verdicts]) {
    if (!access.has(author.id)) access.set(author.id, await client.canWrite(path, author));
  }
  const having = (wanted: boolean | null) => (each: { author: Person }) => access.get(each.author.id) === wanted;

  // A forge takes a moment to notice a push, and until then its checks are of a commit that has been superseded.
  const current = pull.head === (await context.git.resolve(repository, upstreamRef(task.branch ?? "")));
  const failed = current ? checks.filter(({ state }) => state === "failed") : [];
  const feedback: Feedback[] = [
    ...(conflict ? [conflict] : []),
    ...failed.map((check) => ({ kind: "check" as const, key: `check:${pull.head}:${check.name}`, check })),
    ...remarks.filter(having(true)).map((remark) => ({ kind: "remark" as const, key: remark.id, remark })),
  ];
  return {
    shown: {
      checks: checks.map(({ log: _log, ...check }) => check),
      review: reviewOf(discussion.verdicts.filter(having(true))),
      conflict: conflict !== null,
    },
    feedback: feedback.filter(({ key }) => !handled.has(key)),
    unmended: feedback.filter(({ key }) => handled.has(key)),
    ignored: remarks.filter(having(false)).map(({ id }) => id),
    unknown: [...new Set(remarks.filter(having(null)).map(({ author }) => oneLine(author.login, 100)))],
  };
}

async function conflictOf(context: Context, { task, repository }: Subject): Promise<Feedback | null> {
  await context.git.refresh(task.projectId);
  const work = await tryMerging(context, task, repository);
  if (work?.landing.kind !== "conflict") return null;
  const conflicts = describeConflict(conflictIn(repository, work.landing));
  const { prompts } = await findSettings(context.db, task.projectId);
  return { kind: "conflict", key: `conflict:${work.head}`, text: fillPrompt("conflict", prompts, { conflicts }) };
}
