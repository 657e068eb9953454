import { createHash } from "node:crypto";
import type { Client } from "@deskhand/protocol";
import type { CallToolResult, ToolAnnotations } from "@modelcontextprotocol/server";
import * as z from "zod";

/** All that a tool is given: the API's own routes, called with one token. */
export interface Api extends Pick<Client, "call"> {
  /** Part of a reply that is not JSON. `range` is the header's value. */
  bytes(path: string, range: string): Promise<Buffer>;
  /** Where a person opens the pages. */
  pagesUrl(): string;
  version: string;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  title: string;
  description: string;
  input: Input;
  annotations: ToolAnnotations;
  run(input: z.output<Input>, api: Api, signal: AbortSignal): Promise<CallToolResult>;
}

export const tool = <Input extends z.ZodObject>(shape: Tool<Input>): Tool => shape as Tool;

export const READS: ToolAnnotations = { readOnlyHint: true, openWorldHint: false };

/** About 10,000 tokens of code, which clients pass to their model whole. */
export const PAGE_LENGTH = 32_000;

export const TaskId = z.string().min(1).max(100).describe("The task's id, from start_task or list_tasks");

export const ProjectName = z.string().min(1).max(200).describe("The project's name or id, from list_projects");

/** Facts as JSON, and then what is better read as it is, such as a diff. */
export const result = (facts: object, ...more: CallToolResult["content"]): CallToolResult => ({
  content: [{ type: "text", text: JSON.stringify(facts) }, ...more],
});

export const digestOf = (value: unknown): string => createHash("sha256").update(JSON.stringify(value)).digest("hex");

/** The items that fit in so many characters of JSON. */
export function fitting<T>(items: T[], length: number): T[] {
  let left = length;
  return items.filter((item) => {
    left -= JSON.stringify(item).length;
    return left >= 0;
  });
}
