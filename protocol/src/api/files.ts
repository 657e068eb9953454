import * as z from "zod";
import { QueryFlag, Reference } from "./bounds.ts";
import { Done, may, route, Timestamp } from "./route.ts";

export const MAX_NAME_BYTES = 255;
export const MAX_PATH_BYTES = 2000;
export const MAX_PATH_DEPTH = 64;
export const MAX_ATTACHMENTS = 1000;
export const MAX_LOOKUP = 1000;

/** The folder of a project's files that holds `<task id>/` for each of its tasks. */
export const TASKS_FOLDER = "tasks";

/** Whose stored files: the value of `:scope`. Paths are relative to it, and its root is the empty path. */
export const scopes = {
  installation: "installation",
  project: (idOrName: string): string => `project:${idOrName}`,
  task: (id: string): string => `task:${id}`,
};

export const StoredFile = z.object({
  id: z.string().describe("Stays the same across renames, moves and versions"),
  kind: z.enum(["folder", "file"]),
  name: z.string(),
  path: z.string().describe("Within the scope that was asked for; otherwise within `scope`"),
  scope: z.string().describe("The narrowest scope that holds it"),
  size: z.number().describe("0 for a folder"),
  hash: z.string().nullable().describe("SHA-256 of the contents"),
  version: z.int().describe("From 1; 0 for a folder"),
  mediaType: z.string().describe("Judged by the name"),
  fixed: z.boolean().describe("A task's folder or the one that holds them: it cannot be moved or deleted"),
  task: z.object({ id: z.string(), projectId: z.string(), number: z.int(), title: z.string() }).nullable(),
  updatedAt: Timestamp,
});
export type StoredFile = z.infer<typeof StoredFile>;

export const FileVersion = z.object({ version: z.int(), size: z.number(), hash: z.string(), createdAt: Timestamp });
export type FileVersion = z.infer<typeof FileVersion>;

/** A stored file as a thread shows it. It may have been deleted since. */
export const ThreadFile = StoredFile.pick({
  id: true,
  kind: true,
  name: true,
  size: true,
  version: true,
  mediaType: true,
}).extend({ path: z.string().describe("In the task's stored files, such as inputs/a.csv or outputs/report.pdf") });
export type ThreadFile = z.infer<typeof ThreadFile>;

export const Attachments = z
  .array(z.string().max(100))
  .max(MAX_ATTACHMENTS)
  .describe("Ids of uploads, stored files or folders. They are in ~/inputs before the agent reads the message");

export const FileLimits = z.object({
  maxFileBytes: z.number(),
  quotaBytes: z.number().nullable().describe("The project's, counting its tasks and earlier versions"),
  usedBytes: z.number(),
});
export type FileLimits = z.infer<typeof FileLimits>;

const Size = z.number().min(0).max(Number.MAX_SAFE_INTEGER);
const SessionPath = z
  .string()
  .min(1)
  .max(8192)
  .regex(/^[^\0]*$/, "A path cannot hold a NUL");

/** In a name or a path, a byte that is not UTF-8 is U+FFFD and two hex digits. Send it back the same way. */
export const SessionFile = z.object({
  name: z.string().max(1024),
  path: SessionPath.describe("Absolute"),
  kind: z.enum(["folder", "file", "other"]).describe("Of a link, its target's. `other` has no contents to read"),
  link: z.string().max(16_384).nullable().describe("Where it points, if it is a symbolic link"),
  size: Size,
  modifiedAt: Timestamp.nullable(),
  problem: z.string().max(200).nullable().describe("Why it cannot be opened"),
});
export type SessionFile = z.infer<typeof SessionFile>;

const Next = z.string().max(8192).nullable().describe("Pass it as `after` for the next page");

export const SessionPage = z.object({
  path: SessionPath.describe("The folder's absolute path"),
  entries: z.array(SessionFile).max(1000),
  total: z.int(),
  next: Next,
});
export type SessionPage = z.infer<typeof SessionPage>;

export const Transferred = z.object({ path: SessionPath.describe("Where it now is"), files: z.int(), bytes: Size });
export type Transferred = z.infer<typeof Transferred>;

export const Synced = z.object({
  copied: z.int(),
  unchanged: z.int(),
  bytes: Size,
  paths: z.array(z.string().max(8192)).max(100).describe("The first that were copied, in the task's stored files"),
  skipped: z.array(z.string().max(8192)).max(100).describe("The first that have no contents, such as pipes"),
});
export type Synced = z.infer<typeof Synced>;

/** On `sockets.sessionFiles`, as JSON text. The page names the folders and files it shows, replacing the last list. */
export const WatchRequest = z.object({ paths: z.array(SessionPath).max(200) });
export type WatchRequest = z.infer<typeof WatchRequest>;

/** Those to load again, spelled as they were asked for. Each is also named once, as soon as it is being watched. */
export const WatchEvent = z.object({ changed: z.array(SessionPath).max(200) });
export type WatchEvent = z.infer<typeof WatchEvent>;

const BYTES = "application/octet-stream";
const Path = z.string().max(8192);
const Flag = QueryFlag.default(false);
const Version = z.coerce.number<number>().int().min(1).max(2_000_000_000);
const paging = { after: Path.optional(), limit: z.coerce.number<number>().int().min(1).max(1000).default(200) };
export const FileOrder = z.enum(["bytes", "natural"]);
export type FileOrder = z.infer<typeof FileOrder>;
const Order = FileOrder.optional().describe("Of names. `natural` ignores case and accents, and puts 2 before 10");
const Download = Flag.describe("Save it rather than show it");

export const fileApi = {
  list: route({
    method: "GET",
    path: "/stores/:scope/files",
    summary: "List a folder, folders first. `scope` is installation, project:NAME or task:ID",
    access: may("read", "scope"),
    query: z.object({
      path: Path.default(""),
      recursive: Flag.describe("All below it, by path"),
      order: Order,
      ...paging,
    }),
    response: z.object({ entries: z.array(StoredFile), total: z.int(), next: Next }),
  }),
  find: route({
    method: "GET",
    path: "/stores/:scope/file",
    summary: "Show the file or folder at a path",
    access: may("read", "scope"),
    query: z.object({ path: Path }),
    response: StoredFile,
  }),
  put: route({
    method: "PUT",
    path: "/stores/:scope/file",
    summary: "Upload a file, making the folders above it. What it replaces is kept as an earlier version",
    access: may("work", "scope"),
    query: z.object({ path: Path }),
    upload: true,
    response: StoredFile,
  }),
  remove: route({
    method: "DELETE",
    path: "/stores/:scope/file",
    summary: "Delete a file with its versions, or a folder",
    access: may("work", "scope"),
    query: z.object({ path: Path, recursive: Flag.describe("Without it, a folder with contents is `not_empty`") }),
    response: Done,
  }),
  makeFolder: route({
    method: "POST",
    path: "/stores/:scope/folders",
    summary: "Make a folder, and those above it",
    access: may("work", "scope"),
    body: z.object({ path: Path }),
    response: StoredFile,
  }),
  move: route({
    method: "POST",
    path: "/stores/:scope/moves",
    summary: "Rename or move a file or folder. `to` is its whole new path, which must be free",
    access: may("work", "scope"),
    body: z.object({
      from: Path,
      to: Path,
      toScope: z.string().max(200).optional(),
      guardLibrary: z
        .boolean()
        .default(false)
        .describe("Refuse, as `leaves_library`, to take outputs out of their task's folder and so out of the Library"),
    }),
    response: StoredFile,
  }),
  zip: route({
    method: "GET",
    path: "/stores/:scope/zip",
    summary: "Download a folder, or the whole scope, as a zip",
    access: may("read", "scope"),
    query: z.object({ path: Path.default("") }),
    response: "application/zip",
  }),
  limits: route({
    method: "GET",
    path: "/stores/:scope/limits",
    summary: "Show the limits, and how much is used",
    access: may("read", "scope"),
    response: FileLimits,
  }),
  stage: route({
    method: "POST",
    path: "/uploads",
    summary: "Upload a file to attach to a message within a day. `path` is what it will be called under ~/inputs",
    access: may("work", "self"),
    query: z.object({ path: Path }),
    upload: true,
    response: StoredFile,
  }),
  show: route({
    method: "GET",
    path: "/files/:file",
    summary: "Show a file or folder",
    access: may("read", "file"),
    response: StoredFile,
  }),
  lookUp: route({
    method: "POST",
    path: "/file-lookups",
    summary: "Show those of several files that still exist",
    access: may("read", "self"),
    body: z.object({ ids: z.array(z.string().max(100)).max(MAX_LOOKUP) }),
    response: z.array(StoredFile),
  }),
  content: route({
    method: "GET",
    path: "/files/:file/content",
    summary: "Download a file, whole or by Range; or a folder as a zip",
    access: may("read", "file"),
    query: z.object({ version: Version.optional(), download: Download }),
    response: BYTES,
  }),
  versions: route({
    method: "GET",
    path: "/files/:file/versions",
    summary: "List a file's versions, newest first",
    access: may("read", "file"),
    query: z.object({ before: Version.optional(), limit: paging.limit }),
    response: z.array(FileVersion),
  }),
  restore: route({
    method: "POST",
    path: "/files/:file/restore",
    summary: "Make an earlier version the newest one",
    access: may("work", "file"),
    body: z.object({ version: Version }),
    response: StoredFile,
  }),
  library: route({
    method: "GET",
    path: "/library",
    summary: "List the outputs of all tasks, newest first",
    access: may("read", "self"),
    query: z.object({
      search: z.string().max(200).default("").describe("Words, each found in the path or the task's title"),
      project: Reference.optional(),
      ...paging,
    }),
    response: z.object({ entries: z.array(StoredFile), next: Next }),
  }),
};

/** A sandbox path is absolute, starts with `~`, or is relative to the working directory. Reading wakes nothing. */
export const sessionFileApi = {
  list: route({
    method: "GET",
    path: "/tasks/:task/session-files",
    summary: "List a folder of the awake sandbox, folders first",
    access: may("work", "task"),
    query: z.object({ path: SessionPath.default("~"), order: Order, ...paging }),
    response: SessionPage,
  }),
  show: route({
    method: "GET",
    path: "/tasks/:task/session-file",
    summary: "Show a file or folder of the awake sandbox",
    access: may("work", "task"),
    query: z.object({ path: SessionPath }),
    response: SessionFile,
  }),
  content: route({
    method: "GET",
    path: "/tasks/:task/session-file/content",
    summary: "Download a sandbox's file, whole or by Range; or a folder as a zip",
    access: may("work", "task"),
    query: z.object({ path: SessionPath, download: Download }),
    response: BYTES,
  }),
  transfer: route({
    method: "POST",
    path: "/tasks/:task/transfers",
    summary: "Copy a stored file or folder into ~/inputs, waking the sandbox if it sleeps",
    access: may("work", "task"),
    body: z.object({ file: z.string().max(100).describe("Its id") }),
    response: Transferred,
  }),
  sync: route({
    method: "POST",
    path: "/tasks/:task/sync",
    summary: "Copy sandbox files to the task's stored files, waking the sandbox if it sleeps",
    access: may("work", "task"),
    body: z.object({
      paths: z.array(SessionPath).max(1000).default([]).describe("None means ~/outputs and the project's patterns"),
    }),
    response: Synced,
  }),
};
