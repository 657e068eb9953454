import { isDeepStrictEqual } from "node:util";
import { oneLine } from "../../base/untrusted.ts";
import type { ForgeClient, Pull } from "../../services/forges/clients/client.ts";
import { workRef } from "../../services/git/context/git.ts";
import type { StagedTask } from "../../work/aggregate/lock.ts";
import { want } from "../../work/aggregate/sandbox.ts";
import { record } from "../../work/audit/record.ts";
import { aim } from "../../work/board/board.ts";
import { addMessage, addNotice } from "../../work/threads/entries.ts";
import { forkPointOf } from "../changes/fork-point.ts";
import { recordMerge } from "../changes/merges.ts";
import { type Context, changePull, isPull, placeOf, type Reading, type Subject } from "./context.ts";
import { decide, oneRound, writeFeedback } from "./feedback.ts";
import { observe } from "./observe.ts";
import { keepEvidenceTrue } from "./rewrite.ts";
import { type PullRow, pullRequests } from "./tables.ts";

/** Asks the forge about one pull request, records what it says, and passes feedback to the agent. Safe to repeat. */
export async function follow(context: Context, subject: Subject, released: boolean): Promise<void> {
  const { repository, row } = subject;
  const { forge, path } = placeOf(context, repository);
  const replies = { before: row.replies, now: {} };
  async function look(client: ForgeClient): Promise<void> {
    const pull = await client.pull(path, row.number ?? 0);
    if (pull.state === "open") {
      const reading = { client, path, pull };
      await followBase(context, subject, reading);
      await followOpen(context, subject, reading, released);
      await keepEvidenceTrue(context, subject, reading);
    } else if (pull.state !== row.state) await recordEnd(context, subject, pull);
  }
  await context.forges.ask(forge, look, replies);
  if (isDeepStrictEqual(replies.now, replies.before)) return;
  await context.db.update(pullRequests).set({ replies: replies.now }).where(isPull(row));
}

/** A task's base changes when the task below it is merged. A base that a person chose on the forge stays. */
async function followBase(context: Context, subject: Subject, { client, path, pull }: Reading): Promise<void> {
  const { repository, row } = subject;
  const base = repository.baseBranch;
  if (row.base === null || row.base === base) return;
  const outdated = pull.base === row.base;
  if (outdated) await client.retarget(path, pull.number, base);
  await changePull(context, subject, { base }, async (locked) => {
    if (outdated)
      await addNotice(locked, "info", `The pull request ${repository.name}#${pull.number} is now for ${base}.`);
  });
}

async function followOpen(context: Context, subject: Subject, reading: Reading, released: boolean): Promise<void> {
  const { task, repository, row } = subject;
  const { pull } = reading;
  const name = `${repository.name}#${pull.number}`;
  // Read first: a task that had settled before the forge was asked has no push that the answers could miss.
  const standing = await context.workflow.show(task.id);
  const { shown, feedback: fresh, unmended, ignored, unknown } = await observe(context, subject, reading);
  // Nothing more would come of it, and the task would wait for ever with no one told.
  const repeated = fresh.length === 0 && standing.settled;
  const feedback = repeated ? unmended : fresh;
  const step = decide(feedback, {
    task: standing,
    rounds: row.rounds,
    maxRounds: context.settings.forgeRounds,
    released,
    repeated,
  });
  const sent = step.do === "send" ? oneRound(feedback) : [];
  const text = step.do === "send" ? await writeFeedback(name, sent) : null;

  const change: Partial<PullRow> = {
    ...shown,
    state: "open",
    url: pull.url,
    head: pull.head,
    fork: pull.head === row.head ? row.fork : await forkOf(context, subject),
    handled: [...new Set([...row.handled, ...ignored, ...sent.map(({ key }) => key)])],
    rounds: (released ? 0 : row.rounds) + (text === null ? 0 : 1),
    held: step.do === "hold" ? step.reason : null,
  };
  const same = Object.entries(change).every(([key, value]) => isDeepStrictEqual(value, row[key as keyof PullRow]));
  if (same && unknown.length === 0) return;

  await changePull(context, subject, change, async (locked) => {
    if (row.state === "closed") await addNotice(locked, "info", `The pull request ${name} was reopened.`);
    for (const login of unknown) {
      const notice = `Comments by ${login} on ${name} do not go to the agent: the forge will not tell this token whether they have write access. Make its account an administrator of the repository.`;
      await addNotice(locked, "warning", notice, `pull-access:${repository.id}:${login}`);
    }
    if (text !== null) await handOver(locked, text);
  });
  // A continued branch took no pushes while it was closed.
  if (row.state === "closed") await context.git.retryPushes({ taskId: task.id });
}

/** In the transaction that marks the feedback as handled, so that it goes exactly once. */
async function handOver(task: StagedTask, text: string): Promise<void> {
  // Refuses, and so undoes all, if the task has been finished or cancelled meanwhile.
  await aim(task, "message");
  await addMessage(task, { author: "deskhand", mode: "queue", text });
  await want(task, "running");
}

async function forkOf({ db, git }: Context, { task, repository, row }: Subject): Promise<string | null> {
  const head = await git.resolve(repository, workRef(task.branch ?? ""));
  const fork = head && (await forkPointOf({ db, git }, task.id, repository, head));
  return fork === head ? row.fork : fork;
}

function recordEnd(context: Context, subject: Subject, pull: Pull): Promise<void> {
  const { task, repository, row } = subject;
  const name = `${repository.name}#${pull.number}`;
  // Gitea forgets the head of a branch that has been deleted.
  const head = pull.head || row.head;
  return changePull(context, subject, { state: pull.state, head, conflict: false, held: null }, async (locked) => {
    const pullRequest = { repository: repository.name, number: pull.number, url: pull.url };
    locked.announce({ type: "pull_request.ended", pullRequest, merged: pull.state === "merged" });
    if (pull.state === "closed") {
      return addNotice(locked, "warning", `The pull request ${name} was closed without being merged.`);
    }
    const elsewhere = pull.base !== repository.baseBranch;
    const text = elsewhere
      ? `The pull request ${name} was merged into ${oneLine(pull.base, 200)}. Its base branch, ${repository.baseBranch}, is without this work.`
      : `The pull request ${name} was merged on the forge.`;
    await addNotice(locked, elsewhere ? "warning" : "info", text);
    await record(locked.unit, "merge.done", `${text} ${pull.url}`, { task: task.id });
    if (head === null) return;
    // This is what lets the Changes tab go on showing the work.
    const merge = { head, fork: row.fork, commit: pull.mergeCommit ?? head };
    await recordMerge(locked.tx, { taskId: task.id, repositoryId: repository.id, ...merge });
  });
}
