import { can, isNeedOf, type Subject } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { newId } from "../../base/ids.ts";
import type { Roster } from "../../work/people/roster.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { assignments } from "../assignments/tables.ts";
import type { Happening } from "../outgoing/happenings.ts";
import { type ChannelRow, channels, type News, notices } from "./tables.ts";

type Post = { news: News; isFor(channel: ChannelRow, subject: Subject): boolean };

/** A task's end is news for the person who made it, and for its assignee. */
async function endOf(tx: Db, { by, project }: Happening, news: News & { taskId: string }): Promise<Post | undefined> {
  const [task] = await tx
    .select({ branch: tasks.branch, createdBy: tasks.createdBy, assigneeId: assignments.assigneeId })
    .from(tasks)
    .leftJoin(assignments, eq(assignments.taskId, tasks.id))
    .where(eq(tasks.id, news.taskId));
  // A turn is the end of the work only where there is nothing to review.
  if (!task || (news.kind === "answer" && task.branch !== null)) return undefined;
  const isTheirs = (userId: string) => [task.createdBy, task.assigneeId].includes(userId) && userId !== by?.id;
  return {
    news,
    isFor: ({ finished, userId }, subject) =>
      finished && isTheirs(userId) && can(subject, "read", { projectId: project.id }),
  };
}

async function postOf(tx: Db, happening: Happening): Promise<Post | undefined> {
  const { fact, project } = happening;
  if (fact.type === "task.needs_person") {
    const { taskId, projectId, turn, mark, need, person } = fact;
    return {
      news: { kind: "need", taskId, turn, mark },
      // Changes to review are also the agent's finished work.
      isFor: ({ needs, finished }, subject) =>
        (needs || (finished && need.kind === "code_review")) &&
        isNeedOf({ projectId, needs: need, assignee: person, reviewer: null }, subject),
    };
  }
  if (fact.type === "person.told") {
    const { title, text, path, projectId } = fact;
    const item = { label: "Notice", title, text, path, place: project.name ?? "", tag: newId() };
    return { news: { kind: "word", projectId, item }, isFor: ({ needs, userId }) => needs && userId === fact.userId };
  }
  if (fact.type === "turn.ended" && fact.outcome === "completed")
    return endOf(tx, happening, { kind: "answer", taskId: fact.taskId, turn: fact.number });
  if (fact.type === "task.stage_changed" && fact.to === "done")
    return endOf(tx, happening, { kind: "merge", taskId: fact.taskId });
  if (fact.type === "pull_request.opened") return endOf(tx, happening, { kind: "pull", taskId: fact.taskId });
  return undefined;
}

export async function queueNotices(tx: Db, roster: Pick<Roster, "subjectOf">, happenings: Happening[]): Promise<void> {
  let all: ChannelRow[] | undefined;
  for (const happening of happenings) {
    const post = await postOf(tx, happening);
    if (!post) continue;
    // Shared, so that none is deleted before its notices are in.
    all ??= await tx.select().from(channels).for("key share");
    const rows = all
      .filter((channel) => happening.at >= channel.createdAt && post.isFor(channel, roster.subjectOf(channel.userId)))
      .map(({ id: channelId }) => ({ id: newId(), channelId, news: post.news, since: new Date() }));
    if (rows.length > 0) await tx.insert(notices).values(rows);
  }
}
