import { buffer } from "node:stream/consumers";
import type { StoredFile } from "@deskhand/protocol";
import { AGENT_HOME, Located } from "@deskhand/protocol/link";
import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import * as z from "zod";
import type { Files } from "../files/files.ts";
import { say } from "./results.ts";

const MAX_READ_BYTES = 32_000;
const scope = Located.shape.scope.default("task").describe("Whose stored files");
const path = z.string().min(1).describe("As list_files shows it");

export function addFileTools(server: McpServer, { store, sync, fetch }: Files): void {
  async function list(asked: Located & { recursive: boolean; after?: string }): Promise<string> {
    const page = await store.ask<{ entries: StoredFile[]; next: string | null }>("list", { ...asked });
    const lines = page.entries.map(
      (entry) => `${JSON.stringify(entry.path)} ${entry.kind === "folder" ? "folder" : `${entry.size} bytes`}`,
    );
    if (page.next) lines.push(`There are more: call again with after=${JSON.stringify(page.next)}.`);
    return lines.join("\n") || "It is empty.";
  }

  async function read({ offset, length, ...located }: Located & { offset: number; length: number }): Promise<string> {
    const { id, kind, size } = await store.ask<StoredFile>("find", located);
    if (kind === "folder") throw new Error("That is a folder. Use list_files.");
    const bytes = await buffer(await store.open("read", { id, start: offset, length }));
    if (bytes.includes(0)) return `It has ${size} bytes, and is not UTF-8 text. Use download_to_sandbox.`;
    // A letter that the range cuts in two is left for the next read.
    const isLast = offset + bytes.length >= size;
    const cutLetter = /(?:[\xC2-\xF4]|[\xE0-\xF4][\x80-\xBF]|[\xF0-\xF4][\x80-\xBF]{2})$/.exec(
      bytes.toString("latin1"),
    );
    const whole = bytes.subarray(0, (!isLast && cutLetter?.index) || bytes.length);
    return `[bytes ${offset} to ${offset + whole.length} of ${size}]\n${whole}`;
  }

  async function download(located: Located): Promise<string> {
    const { id, name } = await store.ask<StoredFile>("find", located);
    const { path, files, bytes } = await fetch({ id, path: name });
    return `Copied to ${JSON.stringify(path)}: ${files} file(s), ${bytes} bytes.`;
  }

  async function save(given: string): Promise<string> {
    const { copied, paths } = await sync.handOver(given);
    if (copied === 0) throw new Error("There is no ordinary file there.");
    return `Handed over ${copied} file(s): ${JSON.stringify(paths)}`;
  }

  server.registerTool(
    "list_files",
    {
      description: "List stored files: those kept outside this sandbox for the task, its project or the installation.",
      inputSchema: {
        scope,
        path: z.string().default("").describe("A folder; by default the top"),
        recursive: z.boolean().default(false),
        after: z.string().optional(),
      },
    },
    (asked, request) => say(list(asked), request),
  );
  server.registerTool(
    "read_file",
    {
      description:
        "Read a range of a stored text file, which list_files shows. For a file in this sandbox, use your own file tools instead.",
      inputSchema: {
        scope,
        path,
        offset: z.int().min(0).default(0).describe("In bytes"),
        length: z.int().min(1).max(MAX_READ_BYTES).default(MAX_READ_BYTES),
      },
    },
    (asked, request) => say(read(asked), request),
  );
  server.registerTool(
    "download_to_sandbox",
    { description: `Copy a stored file or folder into ${AGENT_HOME}/inputs.`, inputSchema: { scope, path } },
    (asked, request) => say(download(asked), request),
  );
  server.registerTool(
    "save_output",
    {
      description: `Hand a finished file or folder to the person now. All in ${AGENT_HOME}/outputs is handed over when your turn ends.`,
      inputSchema: { path: z.string().min(1).describe("An absolute path in this sandbox") },
    },
    (asked, request) => say(save(asked.path), request),
  );
}
