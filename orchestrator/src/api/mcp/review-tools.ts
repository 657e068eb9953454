import {
  type ChangedFile,
  changeApi,
  cut,
  describeFinding,
  describeSpending,
  planApi,
  type RepositoryChanges,
  summaryApi,
  taskApi,
} from "@deskhand/protocol";
import * as z from "zod";
import { UserError } from "../../base/errors.ts";
import { statusOf } from "./status.ts";
import { type Api, digestOf, fitting, PAGE_LENGTH, READS, result, TaskId, tool } from "./tool.ts";

const FILES_AT_ONCE = 20;
const LIST_LENGTH = 4000;

export const getSummary = tool({
  name: "get_summary",
  title: "Read a task's summary",
  description:
    "Read a task's state and Deskhand's verdict on its work: checks, warnings, the size of the change and its cost, " +
    "or the plan while that is under review. Deskhand saw these for itself, whereas closingMessage is the agent's own claim.",
  input: z.object({ task: TaskId }),
  annotations: READS,
  async run({ task: id }, api, signal) {
    const input = { task: id, signal };
    const [task, { verdict, findings, seen }] = await Promise.all([
      api.call(taskApi.show, input),
      api.call(summaryApi.show, input),
    ]);
    const plan = task.stage === "plan_review" ? (await api.call(planApi.show, input)).files : undefined;
    return result({
      ...statusOf(task, api),
      verdict: verdict.text,
      findings: fitting(
        findings.map((finding) => cut(describeFinding(finding), 1000)),
        LIST_LENGTH,
      ),
      changes: seen.changes,
      warnings: fitting(seen.warnings, LIST_LENGTH),
      spent: describeSpending(seen.usage),
      plan: plan?.map(({ name, text }) => ({ name, text: cut(text, 6000) })),
    });
  },
});

export const getDiff = tool({
  name: "get_diff",
  title: "Read a task's diff",
  description:
    "Read what a task changed, as a unified diff against its base branch, uncommitted work included. " +
    "The first page also lists the files. While there is a nextCursor, call again with it for the rest.",
  input: z.object({
    task: TaskId,
    path: z.string().min(1).max(4096).optional().describe("Only this file, or the files in this folder"),
    cursor: z.string().max(100).optional().describe("nextCursor of the previous page, asked with the same path"),
  }),
  annotations: READS,
  async run({ task, path, cursor }, api, signal) {
    const { repositories } = await api.call(changeApi.list, { task, query: {}, signal });
    const folder = `${path?.replace(/\/$/, "")}/`;
    const files = repositories.flatMap((changes) =>
      changes.files
        .filter((file) => path === undefined || file.path === path || file.path.startsWith(folder))
        .map((file) => ({ changes, file })),
    );
    // Not the commits: uncommitted work is given a new one whenever it is saved.
    const version = digestOf(files.map(({ changes, file }) => [changes.head, file])).slice(0, 12);
    const [, seen, index = 0, offset = 0] = /^(\w+)-(\d+)-(\d+)$/.exec(cursor ?? "") ?? [];
    if (cursor && seen !== version) {
      throw new UserError(
        "stale_cursor",
        "The cursor is of another diff, or this one has changed. Call again without it.",
      );
    }
    const from = { index: Number(index), offset: Number(offset) };
    const { text, next } = await readPage({ api, task, signal }, files, from);
    const lines = files.map(({ changes, file }) => lineOf(file, repositories.length > 1 ? changes.repository : null));
    return result(
      {
        fileCount: files.length,
        files: cursor ? undefined : fitting(lines, LIST_LENGTH),
        nextCursor: next && `${version}-${next.index}-${next.offset}`,
      },
      {
        type: "text",
        text: text || (path ? `The task has changed nothing at ${path}.` : "The task has changed nothing."),
      },
    );
  },
});

function lineOf({ status, path, additions, deletions, uncommitted }: ChangedFile, repository: string | null): string {
  const notes = [repository && `in ${repository}`, uncommitted && "uncommitted"].filter(Boolean);
  return [`${status} ${path} +${additions} -${deletions}`, ...notes].join(", ");
}

/** A file, and a character of its patch. */
interface Place {
  index: number;
  offset: number;
}

async function readPage(
  { api, task, signal }: { api: Api; task: string; signal: AbortSignal },
  files: { changes: RepositoryChanges; file: ChangedFile }[],
  { index, offset }: Place,
): Promise<{ text: string; next?: Place }> {
  let text = "";
  for (let first = files[index]; first; first = files[index]) {
    const { changes } = first;
    const batch = files.slice(index, index + FILES_AT_ONCE).filter((each) => each.changes === changes);
    const body = {
      repository: changes.repository,
      from: changes.from,
      to: changes.to,
      files: batch.map(({ file }) => file),
    };
    for (const { patch, truncated } of await api.call(changeApi.patches, { task, body, signal })) {
      const rest = (truncated ? `${patch}[The rest of this file's diff is too large to show.]\n` : patch).slice(offset);
      if (text.length + rest.length > PAGE_LENGTH) {
        // A file is split only if it fills a page alone, and then at the end of a line if it has one.
        if (text) return { text, next: { index, offset } };
        const page = rest.slice(0, PAGE_LENGTH).replace(/\p{Cs}$/u, "");
        const length = page.lastIndexOf("\n") + 1 || page.length;
        return { text: page.slice(0, length), next: { index, offset: offset + length } };
      }
      text += rest;
      [index, offset] = [index + 1, 0];
    }
  }
  return { text };
}
