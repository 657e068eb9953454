import * as z from "zod";
import { may, route, Timestamp } from "./route.ts";
import { ScriptChange, Startup, StartupVersion } from "./startup.ts";

export const SETUP_PATH = ".helix/setup.sh";

/** What a build runs. With `toolchains` it runs no script, and only installs what the repositories name. */
export const EnvironmentSource = z.enum(["setup", "startup", "toolchains", "none"]);
export type EnvironmentSource = z.infer<typeof EnvironmentSource>;

/** A project's prepared home and packages. `builtAt` and `bytes` are of the last good one, whatever the state. */
export const Environment = z.object({
  state: z.enum(["none", "building", "ready", "failed"]),
  source: EnvironmentSource.describe("What the next build would run. With `none` there is nothing to build"),
  canPrepare: z.boolean().describe("There is a startup script and no setup script, and the setting `prepare` is off"),
  builtAt: Timestamp.nullable(),
  bytes: z.int().nullable(),
  outdated: z.string().nullable().describe("What has changed since it was built. Tasks still start from it"),
  waiting: z.string().nullable().describe("Why a build that is wanted has not begun"),
  failure: z.object({ at: Timestamp, reason: z.string() }).nullable().describe("Of the last build, if it failed"),
});
export type Environment = z.infer<typeof Environment>;

/** Of the build under way, or else of the last one. Only the end of a long log is kept. */
export const EnvironmentLog = z.object({
  build: z.string().nullable().describe("Tells one build's log from the next one's"),
  text: z.string(),
  end: z.int().describe("How many characters the build has written"),
  building: z.boolean().describe("More is to come, since a build is under way or waits"),
});
export type EnvironmentLog = z.infer<typeof EnvironmentLog>;

export const environmentApi = {
  show: route({
    method: "GET",
    path: "/projects/:project/environment",
    summary: "Show the state of a project's environment",
    access: may("read", "project"),
    response: Environment,
  }),
  log: route({
    method: "GET",
    path: "/projects/:project/environment/log",
    summary: "Read the log of the latest build. With the `build` and `end` of an earlier reply, only what is new",
    access: may("read", "project"),
    query: z.object({ build: z.string().max(100).optional(), end: z.coerce.number().int().min(0).optional() }),
    response: EnvironmentLog,
  }),
  build: route({
    method: "POST",
    path: "/projects/:project/environment/build",
    summary: "Begin to build the environment afresh. Its state is `building` until that has ended",
    access: may("work", "project"),
    response: Environment,
  }),
  drop: route({
    method: "DELETE",
    path: "/projects/:project/environment",
    summary: "Delete the environment, and end a build that is under way",
    access: may("maintain", "project"),
    response: Environment,
  }),
};

/** As `startupApi`, and with the same shapes. A save over an unseen change is refused with `setup_changed`. */
export const setupApi = {
  show: route({
    method: "GET",
    path: "/projects/:project/setup",
    summary: "Show the setup script as it is upstream",
    access: may("read", "project"),
    response: Startup,
  }),
  save: route({
    method: "PUT",
    path: "/projects/:project/setup",
    summary: "Commit and push the setup script, unless it changed since the commit that was seen",
    access: may("maintain", "project"),
    body: ScriptChange,
    response: Startup,
  }),
  history: route({
    method: "GET",
    path: "/projects/:project/setup/history",
    summary: "List the setup script's versions, newest first",
    access: may("read", "project"),
    response: z.array(StartupVersion),
  }),
};
