import * as z from "zod";
import { Done, may, route } from "./route.ts";
import { Keyed, Task } from "./tasks.ts";

const IdentityPart = z
  .string()
  .trim()
  .min(1)
  .max(200)
  .regex(/^[^<>\p{Cc}]+$/u, "Git allows no <, > or line break here");

export const Author = z.object({ name: IdentityPart, email: IdentityPart });
export type Author = z.infer<typeof Author>;

export const Installation = z.object({
  version: z.string(),
  author: Author.describe("Who the agents' commits are by"),
  profile: z.object({ name: z.enum(["strict", "nested"]), reason: z.string().nullable() }),
  maxAwake: z.int().describe("How many sandboxes may be awake at once"),
});
export type Installation = z.infer<typeof Installation>;

export const installationApi = {
  show: route({
    method: "GET",
    path: "/installation",
    summary: "Show the installation",
    access: may("read", "installation"),
    response: Installation,
  }),
  update: route({
    method: "PATCH",
    path: "/installation",
    summary: "Set the author of commits. Null returns to the server's git identity",
    access: may("administer", "installation"),
    body: z.object({ author: Author.nullable() }),
    response: Installation,
  }),
  demo: route({
    method: "POST",
    path: "/demo",
    summary: "Start a task in the example project, on the scripted model",
    access: may("administer", "installation"),
    body: Keyed,
    response: Task,
  }),
  demoWall: route({
    method: "POST",
    path: "/demo/wall",
    summary: "Start several tasks in the example project, which stop at different stages",
    access: may("administer", "installation"),
    body: Keyed,
    response: z.array(Task),
  }),
};

export const accessApi = {
  link: route({
    method: "POST",
    path: "/sign-in-links",
    summary: "Make a sign-in link",
    access: may("credentials", "installation"),
    response: z.object({ url: z.string() }),
  }),
  signOut: route({
    method: "DELETE",
    path: "/session",
    summary: "Sign this browser out",
    access: may("read", "self"),
    response: Done,
  }),
};
