import type { Plan, Summary } from "@deskhand/protocol";
import { listOf, shortId } from "@deskhand/protocol";
import { block } from "./markdown.ts";
import type { IssueRow } from "./tables.ts";

/** The part of a description that a person may rewrite: what was asked, the agent's last words, and the plan. */
export function describeWork({ asked, reported, seen }: Summary, plan: Plan["files"]): string {
  const folded = (title: string, name: string) => {
    const text = plan.find((file) => file.name === name)?.text.trim();
    return text ? [`<details><summary>${title}</summary>\n\n${block(text, 10_000)}\n\n</details>`] : [];
  };
  const section = (title: string, parts: string[]) => (parts.length > 0 ? [`## ${title}`, ...parts] : []);
  const steps = reported.checklist.map(({ state, title }) => `[${state === "done" ? "x" : " "}] ${title}`).join("\n");
  const heads = seen.changes.flatMap(({ head, commits }) => (head && commits > 0 ? shortId(head) : []));
  return [
    ...section("What was asked", asked.length > 0 ? [block(asked.join("\n\n"), 6000)] : []),
    ...section(`What the agent said at ${listOf(heads)}`, reported.message ? [block(reported.message, 8000)] : []),
    ...section("The agent's plan", [
      ...(steps ? [block(steps, 6000)] : []),
      ...folded("Requirements", "requirements.md"),
      ...folded("Design", "design.md"),
    ]),
  ].join("\n\n");
}

/** The forge closes an issue of the same repository on merging. One elsewhere is only linked. */
export function withIssue(
  description: string,
  issue: IssueRow | undefined,
  place: { forge: string; path: string },
): string {
  if (!issue) return description;
  const same = issue.forge === place.forge && issue.path.toLowerCase() === place.path.toLowerCase();
  return `${same ? `Closes #${issue.number}` : `For ${issue.url}`}\n\n${description}`;
}
