import { cut, type Entry, type Plan } from "@deskhand/protocol";
import { code } from "../plans/comments.ts";
import type { IssueRow } from "./tables.ts";
import { oneLine } from "./untrusted.ts";

/** Commands that check something, by a word in them. */
const CHECKING =
  /(^|[\s/:_-])(tests?|spec|lint|check|typecheck|build|verify|vet|clippy|tsc|pytest|vitest|jest|mocha|rspec|phpunit|playwright|eslint|ruff|mypy|tox|make|ctest)($|[\s.:_-])/;
/** These only look at files, or at git, whatever they name. */
const LOOKING = /^(cat|ls|grep|rg|find|head|tail|sed|echo|printf|git|mkdir|rm|mv|cp|cd|touch|chmod)\b/;
const MAX_COMMANDS = 15;

/** From the agent's last words, the plan, and the checks that the thread shows it ran. Output is never included. */
export function describeWork(plan: Plan["files"], thread: Entry[]): string {
  const file = (name: string) =>
    plan
      .find((each) => each.name === name)
      ?.text.replace(/^#\s.*\n/, "")
      .trim();
  const folded = (title: string, text: string | undefined) =>
    text && `<details><summary>${title}</summary>\n\n${cut(text, 12_000)}\n\n</details>`;
  const summary = thread.findLast(({ kind }) => kind === "reply")?.text.trim();
  const steps = file("tasks.md")?.replace(/^(\s*[-*+] )\[~\]/gm, "$1[ ]");
  const planned = [
    steps && cut(steps, 8000),
    folded("Requirements", file("requirements.md")),
    folded("Design", file("design.md")),
  ].filter(Boolean);
  return [
    ...(summary ? ["## Summary", cut(summary, 8000)] : []),
    ...(planned.length > 0 ? ["## Plan", ...planned] : []),
    "## What was checked",
    checksIn(thread).join("\n") || "The agent ran no command that looks like a test, a linter or a build.",
  ].join("\n\n");
}

/** How each ended the last time that it ran. */
function checksIn(thread: Entry[]): string[] {
  const outcomes = new Map<string, string>();
  for (const entry of thread) {
    if (entry.kind !== "tool" || entry.tool.kind !== "execute") continue;
    const { title, status } = entry.tool;
    const parts = (title.split("\n", 1)[0] ?? "").split(/&&|\|\|?|;/).map((part) => part.trim());
    if (!parts.some((part) => CHECKING.test(part) && !LOOKING.test(part))) continue;
    const command = oneLine(title, 200);
    outcomes.delete(command);
    outcomes.set(command, status === "completed" ? "succeeded" : status === "failed" ? "**failed**" : "did not finish");
  }
  return [...outcomes].slice(-MAX_COMMANDS).map(([command, outcome]) => `- ${code(command)} ${outcome}`);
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
