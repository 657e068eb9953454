import { eq, inArray, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { DAY_MS } from "../../base/durations.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Settings } from "../../base/settings/settings.ts";
import type { Roster } from "../../work/people/roster.ts";
import { projects } from "../../work/projects/tables.ts";
import { retryAfter } from "../outgoing/lanes.ts";
import { standingsOf, type Views } from "../outgoing/needs.ts";
import { type CarrierNeeds, carry } from "./carriers.ts";
import type { Item, Items } from "./compose.ts";
import { decide } from "./decide.ts";
import { type ChannelRow, channels, type NoticeRow, notices } from "./tables.ts";

export interface SendNeeds extends CarrierNeeds {
  db: Db;
  bus: Bus;
  views: Views;
  roster: Pick<Roster, "subjectOf">;
  settings: Pick<Settings, "url" | "mail" | "notifySeconds">;
}

const LONGEST_BURST = 6;
const MOST_AT_ONCE = 1000;
/** The least wait of a notice that is too early to send, since `DESKHAND_NOTIFY_SECONDS` may be 0. */
const LOOK_AGAIN_MS = 1000;
/** By these, a push service says that a subscription has ended. */
const ENDED = [404, 410];

/** A channel is due once its notices have stopped coming, or the first has waited long enough. */
export function waitingChannels({ db, settings }: SendNeeds) {
  const after = (times: number) => sql`make_interval(secs => ${times * settings.notifySeconds})`;
  const gathered = sql`least(max(${notices.since}) + ${after(1)}, min(${notices.since}) + ${after(LONGEST_BURST)})`;
  return db
    .select({ id: channels.id, dueAt: sql`greatest(${gathered}, ${channels.retryAt})`.mapWith(channels.retryAt) })
    .from(notices)
    .innerJoin(channels, eq(channels.id, notices.channelId))
    .groupBy(channels.id);
}

/** Sends a message, and records how that went. Returns why it failed, if it did. */
export async function sendMessage(needs: SendNeeds, channel: ChannelRow, items: Items): Promise<string | null> {
  const { db, bus } = needs;
  const { status, problem } = await carry(needs, channel, items);
  const it = eq(channels.id, channel.id);
  const failures = problem ? channel.failures + 1 : 0;
  const hasEnded = channel.kind === "push" && ENDED.includes(status ?? 0);
  await (hasEnded
    ? db.delete(channels).where(it)
    : db
        .update(channels)
        .set({ problem, failures, retryAt: problem ? retryAfter(failures) : null })
        .where(it));
  if (problem !== channel.problem) bus.publish({ type: "changed", topic: "notifications", id: channel.userId });
  return hasEnded ? "This browser's subscription has ended. Turn its notifications on again." : problem;
}

async function readTasks({ db, views }: SendNeeds, waiting: NoticeRow[]) {
  const taskIds = waiting.flatMap(({ news }) => (news.kind === "word" ? [] : news.taskId));
  const standings = await standingsOf(db, await views.some([...new Set(taskIds)]));
  const projectIds = standings.map(({ task }) => task.projectId);
  const names = await db
    .select({ id: projects.id, name: projects.name })
    .from(projects)
    .where(inArray(projects.id, projectIds));
  const nameOf = (projectId: string) => names.find(({ id }) => id === projectId)?.name ?? "";
  return new Map(standings.map((each) => [each.task.id, { ...each, project: nameOf(each.task.projectId) }]));
}

/** Sends what still holds as one message. Notices are deleted afterwards: a kill may repeat one, and loses none. */
export async function sendWaiting(needs: SendNeeds, channelId: string): Promise<void> {
  const { db, roster } = needs;
  const [channel] = await db.select().from(channels).where(eq(channels.id, channelId));
  if (!channel) return;
  const its = eq(notices.channelId, channelId);
  const waiting = await db.select().from(notices).where(its).orderBy(notices.createdAt).limit(MOST_AT_ONCE);
  const standings = await readTasks(needs, waiting);
  const items = new Map<string, Item>();
  const later: NoticeRow[] = [];
  const told: NoticeRow[] = [];
  const ended: NoticeRow[] = [];
  for (const notice of waiting) {
    const { news, createdAt } = notice;
    const standing = news.kind === "word" ? undefined : standings.get(news.taskId);
    const item = Date.now() - createdAt.getTime() < DAY_MS && decide(news, roster.subjectOf(channel.userId), standing);
    (item === "later" ? later : item ? told : ended).push(notice);
    if (item && item !== "later") items.set(item.tag, item);
  }
  const among = (...rows: NoticeRow[]) =>
    inArray(
      notices.id,
      rows.map(({ id }) => id),
    );
  await db
    .update(notices)
    .set({ since: new Date(Date.now() + LOOK_AGAIN_MS) })
    .where(among(...later));
  await db.delete(notices).where(among(...ended));

  const [first, ...rest] = items.values();
  const problem = first && (await sendMessage(needs, channel, [first, ...rest]));
  if (!problem) await db.delete(notices).where(among(...told));
}
