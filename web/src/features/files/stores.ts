import {
  BUILT_IN_PROJECT,
  fileApi,
  isQuickTasks,
  type StoredFile,
  scopes,
  TASKS_FOLDER,
  type Task,
} from "@deskhand/protocol";
import { api, keys } from "../../data/index.ts";
import { type Crumb, crumbsOf, parentOf } from "./file-paths.ts";
import { type Listing, useListing } from "./use-listing.ts";

/** One of the scopes that a task's page can show. */
export interface Store {
  value: "task" | "project" | "installation";
  label: string;
  scope: string;
}

export function storesOf({ id, projectId }: Task): [Store, ...Store[]] {
  const shared = isQuickTasks(projectId) ? BUILT_IN_PROJECT.name : "Project";
  return [
    { value: "task", label: "This task", scope: scopes.task(id) },
    { value: "project", label: shared, scope: scopes.project(projectId) },
    { value: "installation", label: "Installation", scope: scopes.installation },
  ];
}

export function storeCrumbs(folder: string, tasks: Task[] = []): Crumb[] {
  const titled = ({ label, path }: Crumb): Crumb => ({
    path,
    label: (parentOf(path) === TASKS_FOLDER && tasks.find(({ id }) => id === label)?.title) || label,
  });
  return [{ label: "All files", path: "" }, ...crumbsOf(folder).map(titled)];
}

/** A task's folder is named by its id, which tells a person nothing. */
export function labelOf({ fixed, task, name }: StoredFile): string {
  return fixed && task ? `#${task.number} ${task.title}` : name;
}

export function useStoredListing(scope: string, path: string): Listing<StoredFile> {
  return useListing([...keys.files, "list", scope, path], (paging, signal) =>
    api.call(fileApi.list, { scope, query: { path, ...paging }, signal }),
  );
}
