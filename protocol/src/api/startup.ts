import * as z from "zod";
import { Commit, Done, may, route, Timestamp } from "./route.ts";
import { Task } from "./tasks.ts";

export const SPECS_BRANCH = "helix-specs";
export const STARTUP_PATH = ".helix/startup.sh";

/** Also the `details` of the error `startup_changed`. */
export const Startup = z.object({
  source: z.enum(["branch", "yaml", "none"]),
  script: z.string(),
  commit: Commit.nullable().describe("The last commit that changed the script"),
  copyOnCodeBranch: z.boolean().describe("The base branch has a script too, which has no effect"),
});
export type Startup = z.infer<typeof Startup>;

export const StartupVersion = z.object({
  commit: Commit,
  author: z.string(),
  at: Timestamp,
  subject: z.string(),
  script: z.string(),
});
export type StartupVersion = z.infer<typeof StartupVersion>;

export const ScriptChange = z.object({ script: z.string().max(500_000), seen: Commit.nullable() });
export type ScriptChange = z.infer<typeof ScriptChange>;

export const startupApi = {
  show: route({
    method: "GET",
    path: "/projects/:project/startup",
    summary: "Show the startup script as it is upstream",
    access: may("read", "project"),
    response: Startup,
  }),
  save: route({
    method: "PUT",
    path: "/projects/:project/startup",
    summary: "Commit and push the startup script, unless it changed since the commit that was seen",
    access: may("maintain", "project"),
    body: ScriptChange,
    response: Startup,
  }),
  history: route({
    method: "GET",
    path: "/projects/:project/startup/history",
    summary: "List the startup script's versions, newest first",
    access: may("read", "project"),
    response: z.array(StartupVersion),
  }),
  trial: route({
    method: "POST",
    path: "/projects/:project/startup/trial",
    summary: "Run the startup script in a new sandbox that is on no board. It replaces the project's last trial",
    access: may("work", "project"),
    response: Task,
  }),
  rerun: route({
    method: "POST",
    path: "/tasks/:task/startup",
    summary: "Run the current startup script again in a sandbox",
    access: may("work", "task"),
    response: Done,
  }),
};
