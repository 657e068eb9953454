import {
  describeFinding,
  describeResult,
  describeSpending,
  ownRunResults,
  placeOfWarning,
  plural,
  type Summary,
  shortId,
  summaryApi,
} from "@deskhand/protocol";
import type { Command } from "commander";
import type { Context } from "../console/context.ts";
import { harmless, oneLine } from "../console/harmless.ts";
import { table } from "../console/output.ts";

export function addSummary(task: Command, { show }: Context): void {
  task
    .command("summary <id>")
    .description("Sum up the work for its review: a verdict, what Deskhand saw, and what the agent says")
    .action((id: string) => show(summaryApi.show, { task: id }, describeSummary));
}

/** Every line is marked, so that nobody's text can pass for a part of the summary. */
const quoted = (text: string) => harmless(text).trim().replace(/^/gm, "| ");
const part = (title: string, blocks: string[]) => `${title}\n${blocks.filter(Boolean).join("\n").replace(/^/gm, "  ")}`;
const labelled = (label: string, values: string[]) => values.map((value, index) => [index === 0 ? label : "", value]);

function describeSeen({ changes, checks, warnings, hosts, usage }: Summary["seen"]): string {
  const sizes = changes.map(
    ({ repository, commits, files, additions, deletions }) =>
      `${repository}: ${plural(commits, "commit")}, ${plural(files, "file")}, +${additions} -${deletions}`,
  );
  const results = checks.map((check) => `${check.name} on ${shortId(check.commit)} ${describeResult(check)}`);
  const warned = warnings.map((one) => [placeOfWarning(one, warnings), one.text].filter(Boolean).join(": "));
  const named = (wanted: boolean) => hosts.flatMap(({ host, reached }) => (reached === wanted ? host : []));
  return table([
    ...labelled("Changes", sizes),
    ...labelled("Checks", results.length > 0 ? results : ["none has run"]),
    ...labelled("Warnings", warned),
    ["Hosts reached", named(true).join(", ") || "none"],
    ...labelled("Hosts refused", named(false)),
    ["Cost", describeSpending(usage)],
  ]);
}

function describeReported({ message, checklist, runs, screenshots }: Summary["reported"]): string[] {
  const marks = { open: " ", active: "~", done: "x" };
  const steps = checklist.map(({ state, title }) => `[${marks[state]}] ${title}`);
  const ran = runs.map(({ command, result }) => `${ownRunResults[result]}: ${command}`);
  const pictures = screenshots.map(({ path }) => path);
  return [
    message === null ? "It has left no closing message." : quoted(message),
    table([...labelled("Checklist", steps), ...labelled("Its own runs", ran), ...labelled("Screenshots", pictures)]),
  ];
}

export function describeVerdict({ verdict, findings }: Summary): string {
  return part(
    verdict.text,
    findings.map((finding) => `- ${oneLine(describeFinding(finding))}`),
  );
}

function describeSummary(summary: Summary): string {
  return [
    describeVerdict(summary),
    part("What was asked", [quoted(summary.asked.join("\n\n"))]),
    part("What Deskhand saw", [describeSeen(summary.seen)]),
    part("What the agent says", describeReported(summary.reported)),
  ].join("\n\n");
}
