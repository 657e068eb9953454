import { and, eq, inArray, ne } from "drizzle-orm";
import { UserError } from "../../base/errors.ts";
import { oneLine } from "../../base/untrusted.ts";
import type { Comment, Topic } from "../../services/forges/clients/activity.ts";
import type { Person } from "../../services/forges/clients/client.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { queueRun, type Trigger } from "../automations/queue.ts";
import { openRuns } from "../automations/store.ts";
import { pullRequests } from "../forges/tables.ts";
import type { Context, Watch } from "./context.ts";
import { editorsSince, eventsIn, type ForgeEvent, hasLabel } from "./events.ts";
import { fileOf, noteOf, nounOf } from "./request.ts";
import { type EventRow, forgeEvents, type Seen } from "./tables.ts";

/** Queues a run for each new label or mention of one topic that a writer is behind, and records the others. */
export async function judgeTopic(
  context: Context,
  watch: Watch,
  topic: Topic,
  { since, seen }: { since: number; seen: Seen | undefined },
): Promise<void> {
  const { db } = context;
  const { automation, repository, path, client } = watch;
  const { label, mention } = automation;
  const isLabelled = hasLabel(topic, label);
  if (!isLabelled && mention === null) return;
  const labellings = isLabelled ? await client.activity.labellings(path, topic.number) : [];
  const comments = await client.activity.comments(path, topic);
  const events = eventsIn(topic, { comments, labellings, isNew: !seen }, { label, mention, since });
  if (events.length === 0) return;

  const place = { automationId: automation.id, repositoryId: repository.id, kind: topic.kind, number: topic.number };
  const judged = await db.select({ key: forgeEvents.key }).from(forgeEvents).where(isOn(place));
  const mayWrite = accessOn(watch);
  for (const event of events.filter(({ key }) => !judged.some((each) => each.key === key))) {
    const row = { ...place, key: event.key };
    if ((await isFollowed(context, watch, topic)) || !(await mayWrite(event.by))) {
      await db.insert(forgeEvents).values(row).onConflictDoNothing();
      continue;
    }
    // Asked after the text was read, so that no edit falls between the two.
    const editors = editorsSince(event, topic, await client.activity.edits(path, topic), seen);
    let stands = true;
    for (const editor of editors) stands &&= await mayWrite(editor);
    const trigger = {
      trigger: event.trigger,
      key: [repository.id, topic.kind, topic.number, event.key].join(":"),
      source: topic.url,
      ...(stands ? await requestOf(watch, topic, comments, event) : { skipped: whyChanged(topic, event) }),
    };
    await queueRun(context, automation.id, trigger, async ({ tx }, run) => {
      await tx.insert(forgeEvents).values({ ...row, runId: run.id });
    });
  }
}

const isOn = (place: Pick<EventRow, "automationId" | "repositoryId" | "kind" | "number">) =>
  and(
    eq(forgeEvents.automationId, place.automationId),
    eq(forgeEvents.repositoryId, place.repositoryId),
    eq(forgeEvents.kind, place.kind),
    eq(forgeEvents.number, place.number),
  );

const whyChanged = (topic: Topic, { trigger }: ForgeEvent) =>
  `The ${nounOf(topic)} #${topic.number} may have been edited since the ${trigger}, by someone with no write access.`;

/** Asks once about each person. An answer that the forge withholds is no refusal, so the event waits for a better token. */
function accessOn({ client, path }: Watch): (person: Person | null) => Promise<boolean> {
  const known = new Map<number, boolean | null>();
  return async (person) => {
    if (!person) return false;
    const told = known.get(person.id) ?? (await client.canWrite(path, person));
    known.set(person.id, told);
    if (told !== null) return told;
    throw new UserError(
      "access_unknown",
      `The forge will not tell this token whether ${oneLine(person.login, 100)} has write access. Connect it with a token of one of the repository's administrators.`,
    );
  };
}

/** The comments on a pull request go to the task that has it, or that a waiting run is about to make for it. */
async function isFollowed({ db }: Context, { automation, repository }: Watch, topic: Topic): Promise<boolean> {
  if (topic.kind !== "pull") return false;
  // Asked first, since such a run may get its task between the two questions.
  const runs = await openRuns(db, automation.id);
  if (runs.some((run) => run.state === "waiting" && run.continue === topic.url)) return true;
  const { repositoryId, number, state, taskId } = pullRequests;
  const open = and(eq(repositoryId, repository.id), eq(number, topic.number), eq(state, "open"));
  // A cancelled task reads no comments.
  const live = db.select({ id: tasks.id }).from(tasks).where(ne(tasks.stage, "cancelled"));
  return (await db.$count(pullRequests, and(open, inArray(taskId, live)))) > 0;
}

async function requestOf(
  { client, path, repository }: Watch,
  topic: Topic,
  comments: Comment[],
  event: ForgeEvent,
): Promise<Partial<Trigger>> {
  const mayContinue = topic.kind === "pull" && topic.open && repository.primary;
  const isContinued = mayContinue && (await client.pull(path, topic.number)).branch !== null;
  return {
    title: topic.title,
    note: noteOf(topic, event, isContinued),
    file: fileOf(topic, comments, event),
    continue: isContinued ? topic.url : null,
  };
}
