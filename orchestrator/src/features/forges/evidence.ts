import {
  APPROVAL_NEEDED,
  describeResult,
  describeSpending,
  ownRunResults,
  type Summary,
  shortId,
  type Task,
} from "@deskhand/protocol";
import { inline } from "./markdown.ts";

// Deskhand's own part of a description. It stands first, between two marks that a forge does not show.

const START = "<!-- deskhand:evidence -->";
const END = "<!-- /deskhand:evidence -->";
const MARKED = new RegExp(`^${START}$.*?^${END}$`, "ms");
const MARK = /<!--\s*\/?deskhand:evidence\s*-->\n?/g;
const MAX_LISTED = 10;

/** The commit that a pull request has. */
export interface Offer {
  repository: string;
  head: string;
  /** Its project requires an approval, which it lacks. */
  unapproved?: boolean;
}

const SIGNS = { problem: "❌", pending: "⏳", caution: "⚠️", good: "✅" };

function listed(items: string[]): string[] {
  const more = items.length - MAX_LISTED;
  return more > 0 ? [...items.slice(0, MAX_LISTED), `and ${more} more`] : items;
}

const list = (title: string, items: string[]) =>
  items.length > 0 ? [`**${title}**`, items.map((item) => `- ${item}`).join("\n")] : [];

function alertOf({ stackedOn }: Pick<Task, "stackedOn">, { verdict, findings, seen }: Summary, offer?: Offer): string {
  const known = seen.changes.find(({ repository }) => repository === offer?.repository)?.head;
  const lines = [
    ...findings.map(({ level, text, quote }) => `${SIGNS[level]} ${text}${quote ? ` ${inline(quote, 400)}` : ""}`),
    ...(offer?.unapproved ? [`${SIGNS.caution} ${APPROVAL_NEEDED} It has none for this commit in Deskhand.`] : []),
    ...(stackedOn ? [`${SIGNS.caution} This builds on the work in its base branch. Merge that first.`] : []),
  ];
  const heading =
    offer && offer.head !== known
      ? `**Warning: what follows is not about the newest commit here, ${inline(shortId(offer.head))}.**`
      : `**${verdict.level === "good" ? "" : "Warning: "}${verdict.text}**`;
  return [heading, "", ...lines.map((line) => `- ${line}`)].map((line) => `> ${line}`.trimEnd()).join("\n");
}

/** No output of any command is in it. */
export function writeEvidence(task: Pick<Task, "stackedOn">, summary: Summary, offer?: Offer): string {
  const { checks, warnings, hosts, usage } = summary.seen;
  const { runs, screenshots } = summary.reported;
  const reached = listed(hosts.filter(({ reached }) => reached).map(({ host }) => inline(host)));
  return [
    START,
    "## What Deskhand saw",
    alertOf(task, summary, offer),
    ...list(
      "Checks",
      checks.map((check) => `${inline(check.name)} on ${shortId(check.commit)} ${describeResult(check)}`),
    ),
    ...list(
      "Warnings about the diff",
      listed(
        warnings.flatMap(({ path, text, uncommitted }) =>
          uncommitted ? [] : inline(path ? `${path}: ${text}` : text),
        ),
      ),
    ),
    ...list(
      "The agent's own runs, as its sandbox reported them",
      runs.slice(-MAX_LISTED).map(({ command, result }) => `${inline(command)} ${ownRunResults[result]}`),
    ),
    `**Hosts reached:** ${reached.join(", ") || "none"}`,
    `**Cost:** ${describeSpending(usage)}`,
    ...(screenshots.length > 0 ? ["**Screenshots:** in the task's summary in Deskhand"] : []),
    "_Deskhand keeps the part above up to date. All that follows was written by a person or the agent._",
    "---",
    END,
  ].join("\n\n");
}

export const evidenceIn = (description: string): string | undefined => MARKED.exec(description)?.[0];

export const withoutMarks = (text: string): string => text.replace(MARK, "").trim();
