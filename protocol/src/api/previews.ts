import * as z from "zod";
import { may, route } from "./route.ts";

export const Port = z.int("Give a port from 1 to 65535").min(1).max(65_535);

export const previewBounds = {
  ports: 100,
  /** For one task, previews and forwarded ports together. */
  connections: 256,
  /** For one task, with those that wait for a connection. */
  requests: 1000,
  bodyBytes: 2 ** 30,
  codeMinutes: 5,
  visitHours: 12,
} as const;

export const ListeningPort = z.object({
  port: Port,
  program: z.string().max(100).describe("The name that the listening program gives itself"),
});
export type ListeningPort = z.infer<typeof ListeningPort>;

const Entrance = z.string().describe("Signs a browser in to the preview. It works once, within five minutes");

/** What a preview's entrance posts to the page that frames it, to show that the browser has found its host. */
export const PREVIEW_REACHED = "deskhand:preview-reached";

export const previewApi = {
  list: route({
    method: "GET",
    path: "/tasks/:task/ports",
    summary: "List the ports that listen in a task's sandbox. For a sleeping one, those that were last seen",
    access: may("work", "task"),
    response: z.array(ListeningPort.extend({ url: Entrance })),
  }),
  open: route({
    method: "POST",
    path: "/tasks/:task/previews",
    summary: "Make a link that opens a port of a task's sandbox in a browser",
    access: may("work", "task"),
    body: z.object({
      port: Port,
      path: z.string().max(2000).startsWith("/", "Give a path that starts with /").default("/"),
    }),
    response: z.object({ url: Entrance }),
  }),
};
