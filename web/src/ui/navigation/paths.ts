import type { Need } from "@deskhand/protocol";

export type TaskTab = "desktop" | "terminal" | "plan" | "changes" | "files" | "network";

export const paths = {
  home: "/",
  settings: "/settings",
  library: "/library",
  needs: "/needs",
  audit: "/audit",
  /** Where view-only links lead. It stands outside the shell. */
  view: "/view",
  /** One project's wall or, given none, the wall of all. `query` is its layout. */
  wall: (projectId?: string, query = ""): string =>
    `${projectId ? paths.project(projectId) : ""}/wall${query && `?${query}`}`,
  project: (id: string): string => `/projects/${encodeURIComponent(id)}`,
  projectSettings: (id: string, section?: string): string =>
    `${paths.project(id)}/settings${section ? `/${section}` : ""}`,
  task: (id: string, tab: TaskTab = "desktop"): string =>
    `/tasks/${encodeURIComponent(id)}${tab === "desktop" ? "" : `/${tab}`}`,
};

export type Place =
  | { page: "home" | "settings" | "library" | "unknown" }
  | { page: "board"; projectId: string }
  | { page: "needs" }
  | { page: "audit" }
  | { page: "wall"; projectId: string | undefined }
  | { page: "project-settings"; projectId: string; section: string | undefined }
  | { page: "task"; taskId: string; tab: TaskTab };

function segmentsOf(path: string): string[] | null {
  try {
    return path.split("/").filter(Boolean).map(decodeURIComponent);
  } catch {
    return null;
  }
}

export function placeOf(path: string): Place {
  const segments = segmentsOf(path);
  if (!segments || segments.length > 4) return { page: "unknown" };
  const [root, id, view, section] = segments;
  if (!root) return { page: "home" };
  if (root === "needs" && !id) return { page: "needs" };
  if (root === "audit" && !id) return { page: "audit" };
  if (root === "wall" && !id) return { page: "wall", projectId: undefined };
  if (root === "projects" && id && view === "wall" && !section) return { page: "wall", projectId: id };
  if (root === "library" && !id) return { page: "library" };
  if (root === "settings" && !id) return { page: "settings" };
  if (root === "projects" && id && !view) return { page: "board", projectId: id };
  if (root === "projects" && id && view === "settings") return { page: "project-settings", projectId: id, section };
  if (root === "tasks" && id && !section) {
    const tab = view ?? "desktop";
    if (
      tab === "desktop" ||
      tab === "terminal" ||
      tab === "plan" ||
      tab === "changes" ||
      tab === "files" ||
      tab === "network"
    )
      return { page: "task", taskId: id, tab };
  }
  return { page: "unknown" };
}

/** The tab on which a person deals with what a task needs. */
export function tabFor(need: Need | null): TaskTab {
  if (need?.kind === "web") return "network";
  if (need?.kind === "plan_review") return "plan";
  return need?.kind === "code_review" ? "changes" : "desktop";
}
