import { oneLine, plain, quote } from "../../base/untrusted.ts";
import type { Comment, Topic } from "../../services/forges/clients/activity.ts";
import { isOwn } from "../forges/own-words.ts";
import { withoutComments } from "../forges/untrusted.ts";
import { code } from "../plans/comments.ts";
import type { ForgeEvent } from "./events.ts";

const TEXT_LENGTH = 70_000;
const COMMENT_LENGTH = 8000;
const MAX_COMMENTS = 30;

export const nounOf = ({ kind }: Pick<Topic, "kind">): string => (kind === "issue" ? "issue" : "pull request");

const nameOf = (person: { login: string } | null) => code(oneLine(person?.login ?? "a deleted account", 100));
const placeOf = ({ place }: Comment) => (place ? `, on ${code(oneLine(place, 500))}` : "");
const shown = (text: string, limit: number) => quote(withoutComments(plain(text)), limit);

/** The topic and its discussion as they were at the event. A comment that may have changed since is left out. */
export function fileOf(topic: Topic, comments: Comment[], event: ForgeEvent): { name: string; bytes: Buffer } {
  const earlier = comments
    .filter(({ at, updatedAt, text }) => updatedAt !== null && Math.max(at, updatedAt) < event.at && !isOwn(text))
    .sort((a, b) => a.at - b.at)
    .slice(-MAX_COMMENTS);
  const parts = [
    `# The ${nounOf(topic)} ${topic.url}`,
    `Opened by ${nameOf(topic.author)}:\n${shown(`**${oneLine(topic.title, 500)}**\n\n${topic.text}`, TEXT_LENGTH)}`,
    ...earlier.map(
      (each) => `A comment by ${nameOf(each.author)}${placeOf(each)}:\n${shown(each.text, COMMENT_LENGTH)}`,
    ),
  ];
  const name = `${topic.kind === "issue" ? "issue" : "pull-request"}-${topic.number}.md`;
  return { name, bytes: Buffer.from(`${parts.join("\n\n")}\n`) };
}

/** What follows the automation's prompt. Only a writer's own words are in it. */
export function noteOf(topic: Topic, { trigger, by, comment }: ForgeEvent, isContinued: boolean): string {
  const who = `${nameOf(by)}, who has write access to the repository,`;
  const where = `the ${nounOf(topic)} ${topic.url}`;
  const asked = `${who} asked for this in ${where}${comment ? placeOf(comment) : ""}:`;
  const branch = isContinued
    ? "You are on the pull request's branch, and your commits are pushed to it."
    : "You are not on the pull request's branch, so its changes may be missing from your checkout.";
  return [
    trigger === "label" ? `${who} put the label on ${where}` : `${asked}\n${shown((comment ?? topic).text, 20_000)}`,
    ...(topic.kind === "pull" ? [branch] : []),
    `The attached file has the ${nounOf(topic)} as it was then.`,
  ].join("\n\n");
}
