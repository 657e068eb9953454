import { cut } from "@deskhand/protocol";
import { oneLine, plain } from "../../base/untrusted.ts";
import { code } from "../plans/comments.ts";

// Others' text in a description is always code. There it can be no heading, tag, picture, link or mention.

/** GitLab finds "closes #7" in the text as it was sent, code included. A word joiner breaks the phrase unseen. */
const CLOSING = /\b((?:clos|fix|resolv|implement)[a-z]{0,3})(?=:? +(?:issues? +)?(?:\S{0,200}#\d|https?:))/gi;
const disarmed = (text: string) => text.replace(CLOSING, "$1\u2060");

/** A forge does not wrap code, so long lines are broken at a space. */
const LONG_LINE = /(?=.{101})(.{40,100}) /g;

export const inline = (text: string, limit = 200): string => code(disarmed(oneLine(text, limit)) || " ");

/** It is quoted as well, so that none of its lines starts a line of the description. */
export function block(text: string, limit: number): string {
  const shown = disarmed(cut(plain(text).trim(), limit)).replace(LONG_LINE, "$1\n");
  const fence = "`".repeat(Math.max(2, ...(shown.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}text\n${shown}\n${fence}`.replace(/^/gm, "> ");
}
