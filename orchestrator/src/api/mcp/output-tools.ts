import { ApiError, fileApi, pathOf, scopes, taskApi } from "@deskhand/protocol";
import * as z from "zod";
import { UserError } from "../../base/errors.ts";
import { PAGE_LENGTH, READS, result, TaskId, tool } from "./tool.ts";

const OUTPUTS = "outputs";
const MAX_WHOLE_BYTES = 2 * 2 ** 20;
/** The pictures that models take. */
const PICTURE = /^image\/(png|jpeg|gif|webp)$/;

export const listOutputs = tool({
  name: "list_outputs",
  title: "List a task's outputs",
  description:
    "List the files that a task's agent left in ~/outputs, such as reports and pictures. Changes to code are in get_diff.",
  input: z.object({ task: TaskId, after: z.string().max(8192).optional().describe("nextAfter of the previous page") }),
  annotations: READS,
  async run({ task, after }, api, signal) {
    const scope = scopes.task((await api.call(taskApi.show, { task, signal })).id);
    const query = { path: OUTPUTS, recursive: true, after, limit: 100 };
    const { entries, next } = await api.call(fileApi.list, { scope, query, signal }).catch((error) => {
      // The folder is made with the first output.
      if (error instanceof ApiError && error.status === 404) return { entries: [], next: null };
      throw error;
    });
    const outputs = entries
      .filter(({ kind }) => kind === "file")
      .map(({ path, size, mediaType }) => ({ path, bytes: size, mediaType }));
    return result({ outputs, nextAfter: next ?? undefined });
  },
});

export const getOutput = tool({
  name: "get_output",
  title: "Fetch an output",
  description:
    "Fetch one of a task's outputs. Text comes in pages: while there is a nextOffset, call again with it. " +
    "A picture or another binary file comes whole, if it has at most 2 MB.",
  input: z.object({
    task: TaskId,
    path: z.string().min(1).max(2000).describe("As list_outputs gives it, such as outputs/report.md"),
    offset: z.int().min(0).default(0).describe("nextOffset of the previous page"),
  }),
  annotations: READS,
  async run({ task, path: given, offset }, api, signal) {
    const path = `${OUTPUTS}/${given.replace(/^(~\/)?outputs\//, "")}`;
    const file = await api.call(fileApi.find, { scope: scopes.task(task), query: { path }, signal });
    const { size, mediaType: mimeType, version } = file;
    if (file.kind === "folder") throw new UserError("not_a_file", `${path} is a folder. list_outputs lists its files.`);
    const facts = { path, bytes: size, mediaType: mimeType, version };
    if (offset >= size) return result(facts, { type: "text", text: "[The file has no more.]" });

    const address = pathOf(fileApi.content, { file: file.id, query: { version } });
    const read = (start: number, length: number) => api.bytes(address, `bytes=${start}-${start + length - 1}`);
    const page = await read(offset, PAGE_LENGTH);
    const text = textOf(page, offset + page.length < size);
    if (text !== null) {
      const end = offset + Buffer.byteLength(text);
      return result({ ...facts, nextOffset: end < size ? end : undefined }, { type: "text", text });
    }
    if (size > MAX_WHOLE_BYTES) {
      const url = api.pagesUrl() + address;
      return result({
        ...facts,
        url,
        next: "It is not UTF-8 text, and is too large to pass here. Download it from the url.",
      });
    }
    const data = (await read(0, size)).toString("base64");
    if (PICTURE.test(mimeType)) return result(facts, { type: "image", data, mimeType });
    return result(facts, { type: "resource", resource: { uri: api.pagesUrl() + address, mimeType, blob: data } });
  },
});

/** Null for what is not UTF-8 text. A character that the page's end cuts is left for the next page. */
function textOf(page: Buffer, more: boolean): string | null {
  if (page.includes(0)) return null;
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(page, { stream: more });
  } catch {
    return null;
  }
}
