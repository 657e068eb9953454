import * as z from "zod";
import { may, route } from "./route.ts";
import { Stage, Task } from "./tasks.ts";

export const BOARD_CARDS = { first: 50, most: 5000 } as const;

export const boardApi = {
  cards: route({
    method: "GET",
    path: "/projects/:project/board",
    summary: "List the first tasks of each stage: the oldest of those that are open, and the newest of the rest",
    access: may("read", "project"),
    query: z.object({
      limit: z.coerce.number<number>().int().min(1).max(BOARD_CARDS.most).default(BOARD_CARDS.first),
      search: z.string().max(200).default("").describe("Words that must each be in the title, or in #number"),
    }),
    response: z.array(Task),
  }),
  counts: route({
    method: "GET",
    path: "/projects/:project/board/counts",
    summary: "Count a project's tasks in each stage that has any",
    access: may("read", "project"),
    response: z.partialRecord(Stage, z.int()),
  }),
};
