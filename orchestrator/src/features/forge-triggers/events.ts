import { createHash } from "node:crypto";
import type { Comment, Edit, Labelling, Topic } from "../../services/forges/clients/activity.ts";
import type { Person } from "../../services/forges/clients/client.ts";
import { isOwn } from "../forges/own-words.ts";
import { withoutComments } from "../forges/untrusted.ts";
import type { Seen } from "./tables.ts";

/** A label or a mention that would start a run, if `by` may write. */
export interface ForgeEvent {
  trigger: "label" | "mention";
  key: string;
  by: Person | null;
  at: number;
  /** The comment with the mention, unless that is in the topic's own text. */
  comment?: Comment;
}

export interface Listening {
  label: string | null;
  mention: string | null;
  /** By the forge's clock. */
  since: number;
}

/** A label that comes with a new issue is put on within this time. */
const ALONG_MS = 5000;

export const digestOf = (value: unknown): string =>
  createHash("sha256").update(JSON.stringify(value)).digest("base64url").slice(0, 32);

export const textDigestOf = ({ title, text }: Topic): string => digestOf([title, text]);

const same = (one: string, other: string) => one.toLowerCase() === other.toLowerCase();

export const hasLabel = ({ kind, open, labels }: Topic, label: string | null): boolean =>
  label !== null && kind === "issue" && open && labels.some((each) => same(each, label));

/** A handle in code, in a quotation or hidden from the page addresses nobody. */
export function mentions(text: string, handle: string): boolean {
  if (isOwn(text)) return false;
  const named = new RegExp(`(?<![\\w@/.-])${handle.replaceAll(".", "\\.")}(?![\\w/-]|\\.\\w)`, "i");
  let fence: string | undefined;
  return withoutComments(text)
    .split(/\r\n?|\n/)
    .some((line) => {
      const mark = /^\s*(`{3,}(?!.*`)|~{3,})/.exec(line.slice(0, 200))?.[1];
      if (fence) {
        if (mark?.startsWith(fence)) fence = undefined;
        return false;
      }
      fence = mark;
      return !mark && !/^\s*>/.test(line) && named.test(line.replace(/(`{1,3})[^`]+\1/g, " "));
    });
}

/** Oldest first. Only the last putting on of a label counts, and only while the label is there. */
export function eventsIn(
  topic: Topic,
  { comments, labellings, isNew }: { comments: Comment[]; labellings: Labelling[]; isNew: boolean },
  { label, mention, since }: Listening,
): ForgeEvent[] {
  const events: ForgeEvent[] = comments
    .filter(({ text }) => mention && mentions(text, mention))
    .map((comment) => ({ trigger: "mention", key: comment.id, by: comment.author, at: comment.at, comment }));
  const opens = mention !== null && mentions(topic.text, mention);
  // Others than its author can edit a handle into the text.
  if (opens && isNew) events.push({ trigger: "mention", key: "opened", by: topic.author, at: topic.createdAt });

  const put = label && hasLabel(topic, label) && labellings.findLast((each) => same(each.label, label));
  // Who opens an issue with both the mention and the label has asked once.
  if (put && !(opens && put.by?.id === topic.author?.id && put.at - topic.createdAt <= ALONG_MS)) {
    events.push({ trigger: "label", key: `label-${put.id}`, by: put.by, at: put.at });
  }
  return events.filter(({ at }) => at >= since).sort((a, b) => a.at - b.at);
}

/**
 * Who may have changed the title or the text since an event. A forge that counts in seconds cannot order two things in one,
 * so an edit in the same second counts. With no list of edits, the text stands if it is what a look saw before or,
 * where there was none, if nothing at all has happened since.
 */
export function editorsSince(
  { at, comment }: Pick<ForgeEvent, "at" | "comment">,
  topic: Topic,
  edits: Edit[] | null,
  seen: Seen | undefined,
): (Person | null)[] {
  if (edits) return edits.filter((edit) => edit.at >= at).map(({ by }) => by);
  // There, a right to issues alone is enough to edit a writer's comment.
  if ((comment?.updatedAt ?? at) > at) return [null];
  const stands = seen ? seen.updatedAt <= at && seen.digest === textDigestOf(topic) : topic.updatedAt <= at;
  return stands ? [] : [topic.author];
}
