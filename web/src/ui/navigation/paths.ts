export { tabFor } from "@deskhand/protocol";

export type TaskTab =
  | "desktop"
  | "preview"
  | "terminal"
  | "summary"
  | "plan"
  | "changes"
  | "checks"
  | "files"
  | "details"
  | "network"
  | "usage";

export const paths = {
  home: "/",
  settings: "/settings",
  people: "/settings/people",
  account: "/account",
  library: "/library",
  needs: "/needs",
  audit: "/audit",
  /** One project's wall or, given none, the wall of all. `query` is its layout. */
  wall: (projectId?: string, query = ""): string =>
    `${projectId ? paths.project(projectId) : ""}/wall${query && `?${query}`}`,
  project: (id: string): string => `/projects/${encodeURIComponent(id)}`,
  projectSettings: (id: string, section?: string): string =>
    `${paths.project(id)}/settings${section ? `/${section}` : ""}`,
  /** With `open`, that automation's runs are shown. */
  automations: (projectId: string, open?: string): string =>
    `${paths.project(projectId)}/automations${open ? `?runs=${open}` : ""}`,
  task: (id: string, tab: TaskTab = "desktop"): string =>
    `/tasks/${encodeURIComponent(id)}${tab === "desktop" ? "" : `/${tab}`}`,
  /** `file` is a repository's name and a path in it. */
  changesOfFile: (id: string, file: string): string => `${paths.task(id, "changes")}?${new URLSearchParams({ file })}`,
  changesOfTurn: (id: string, turn: number): string => `${paths.task(id, "changes")}?turn=${turn}`,
  /** A moment of a task's timeline, in milliseconds. With `seq`, it is the moment of that entry of the thread. */
  moment: (id: string, at: number, seq?: number): string =>
    `${paths.task(id)}?at=${Math.round(at)}${seq === undefined ? "" : `&entry=${seq}`}`,
};
