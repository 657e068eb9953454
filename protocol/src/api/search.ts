import * as z from "zod";
import { Reference } from "./bounds.ts";
import { may, route } from "./route.ts";
import { Task } from "./tasks.ts";

export const MAX_SEARCH_LENGTH = 200;

export const Found = z.object({
  matches: z.array(
    z.object({ task: Task, excerpt: z.string().nullable().describe("Some of its thread around one of the words") }),
  ),
  complete: z.boolean().describe("False while threads are still being indexed, as after an upgrade"),
});
export type Found = z.infer<typeof Found>;

export const searchApi = {
  tasks: route({
    method: "GET",
    path: "/search",
    summary: "Find tasks by number, title or words in their thread",
    access: may("read", "self"),
    query: z.object({
      text: z.string().trim().min(1).max(MAX_SEARCH_LENGTH).describe("Words, which must all be there"),
      project: Reference.optional(),
      limit: z.coerce.number<number>().int().min(1).max(200).default(20),
    }),
    response: Found,
  }),
};
