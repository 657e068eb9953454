import { type LineComment, MAX_MESSAGE_LENGTH, type NewMessage } from "@deskhand/protocol";
import { UserError } from "../../base/errors.ts";

export interface Comment {
  /** One line that says where. */
  place: string;
  quote: string;
  text: string;
}

/** A batch of comments as one message. What is quoted is set off, so that it is never read as the reviewer's words. */
export function commentMessage(subject: string, comments: Comment[]): NewMessage {
  const blocks = comments.flatMap(({ place, quote, text }, index) => [
    `**${index + 1}.** ${place}`,
    ...(quote.trim() === "" ? [] : [quoted(quote)]),
    text,
  ]);
  const count = comments.length === 1 ? "One comment" : `${comments.length} comments`;
  const text = [`${count} on ${subject}:`, ...blocks].join("\n\n");
  if (text.length <= MAX_MESSAGE_LENGTH) return { text, mode: "queue" };
  throw new UserError("comments_too_long", "These comments are too long for one message. Send them in two batches.");
}

export const linePlace = ({ repository, path, side, line }: LineComment): string =>
  `${code(path)} in ${repository}, line ${line}${side === "old" ? " before the change" : ""}`;

/** A name as inline code on one line, whatever it holds. */
export function code(name: string): string {
  const text = name.replace(/[\p{Cc}\u2028\u2029]/gu, (control) => `\\u{${control.charCodeAt(0).toString(16)}}`);
  const longest = Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longest + 1);
  return longest === 0 ? `${fence}${text}${fence}` : `${fence} ${text} ${fence}`;
}

const quoted = (text: string): string =>
  text
    .trimEnd()
    .split(/\r\n|[\r\n\u2028\u2029]/)
    .map((line) => `> ${line}`)
    .join("\n");
