import { isDeepStrictEqual } from "node:util";
import { and, eq } from "drizzle-orm";
import { DAY_MS } from "../../base/durations.ts";
import { UserError } from "../../base/errors.ts";
import type { Topic } from "../../services/forges/clients/activity.ts";
import { instead } from "../../services/forges/clients/errors.ts";
import type { Context, Watch } from "./context.ts";
import { textDigestOf } from "./events.ts";
import { judgeTopic } from "./judge.ts";
import { forgeWatches, type Seen } from "./tables.ts";

/** A topic's time of update may stand still this long while things happen: GitLab moves it once a minute at most. */
const OVERLAP_MS = 2 * 60_000;
/** A smaller difference between the clocks cannot be told from a slow reply. */
const MIN_SKEW_MS = 10_000;
/** An older event starts nothing, so those that were judged can be forgotten some time after this. */
export const MAX_AGE_MS = 30 * DAY_MS;
const MAX_SEEN = 2000;
const MAX_FAILURES = 3;

const keyOf = ({ kind, number }: Topic) => `${kind}-${number}`;

/**
 * Judges what has happened in a repository since the last look. While nothing happens it asks for the same address,
 * which the forge can answer with 304. A topic that fails holds the cursor back, and no other topic.
 */
export async function look(context: Context, watch: Watch, forgeTime: () => number | undefined): Promise<void> {
  const { db, clock } = context;
  const { automation, repository, path, client } = watch;
  const place = { automationId: automation.id, repositoryId: repository.id };
  const [before] = await db
    .select()
    .from(forgeWatches)
    .where(and(eq(forgeWatches.automationId, automation.id), eq(forgeWatches.repositoryId, repository.id)));

  const { items, more } = await client.activity.topics(path, before ? new Date(+before.cursor - OVERLAP_MS) : null);
  const ourNow = clock.now().getTime();
  const now = forgeTime() ?? ourNow;
  const skew = Math.abs(now - ourNow) < MIN_SKEW_MS ? 0 : now - ourNow;
  // A repository that joins the project later brings no events of its past either.
  const began = Math.max(+automation.listeningSince, +repository.createdAt) + skew;
  const since = Math.max(began, now - MAX_AGE_MS);

  const seen = { ...before?.seen };
  const failures: { error: unknown; at: number }[] = [];
  for (const topic of items.toSorted((a, b) => a.updatedAt - b.updatedAt)) {
    const { updatedAt } = topic;
    const earlier = seen[keyOf(topic)];
    if (earlier?.settled && earlier.updatedAt === updatedAt) continue;
    try {
      if (updatedAt + OVERLAP_MS >= since) {
        await judgeTopic(context, watch, topic, { since, seen: earlier }).catch(instead(undefined, "missing"));
      }
      seen[keyOf(topic)] = { updatedAt, digest: textDigestOf(topic), settled: now - updatedAt > OVERLAP_MS };
    } catch (error) {
      if (failures.push({ error, at: updatedAt }) === MAX_FAILURES) break;
    }
  }

  // The first look saw only what is open, so the second goes over the same time again.
  const reached = before ? Math.max(+before.cursor, ...items.map(({ updatedAt }) => Math.min(updatedAt, now))) : since;
  const after = { ...place, cursor: new Date(Math.min(reached, failures[0]?.at ?? reached)), seen: newest(seen) };
  if (!isDeepStrictEqual(after, before)) {
    const target = [forgeWatches.automationId, forgeWatches.repositoryId];
    await db.insert(forgeWatches).values(after).onConflictDoUpdate({ target, set: after });
  }
  if (failures[0]) throw failures[0].error;
  if (more && before) {
    throw new UserError(
      "too_busy",
      "More issues and pull requests changed than Deskhand reads. Some were left unread.",
    );
  }
}

function newest(seen: Record<string, Seen>): Record<string, Seen> {
  const all = Object.entries(seen).sort(([, a], [, b]) => b.updatedAt - a.updatedAt);
  return Object.fromEntries(all.slice(0, MAX_SEEN));
}
