import { can, projectsOf, type Subject } from "@deskhand/protocol";
import type { WebSocket } from "ws";
import type { Concerned } from "../../base/events/bus.ts";
import type { Watcher } from "../../features/assignments/presence.ts";
import { isAdministrator } from "../../work/people/allowed.ts";

/** One open event socket. */
export interface Page {
  peer: WebSocket;
  subject: Subject;
  /** The tasks that it has asked to follow, each with its project. It may not be allowed to read them all. */
  asked: Map<string, string>;
  deltas: boolean;
  watcher: Watcher;
}

/** The open pages, filed by what they may hear, so that an event costs nothing for a page that does not get it. */
export interface Pages {
  all(): Page[];
  readonly size: number;
  /** Adds a page, or files it again after a change of its roles or of what it asks for. */
  place(page: Page): void;
  remove(page: Page): void;
  ofPerson(personId: string): Page[];
  ofProject(projectId: string): Page[];
  following(taskId: string): Page[];
  concerned(concerned: Concerned): Page[];
}

const EVERY_PROJECT = "projects";

/** `onFollow` is told which tasks a page follows and may read, whenever that may have changed. */
export function createPages(onFollow: (page: Page, taskIds: string[]) => void): Pages {
  const keysOf = new Map<Page, string[]>();
  const filed = new Map<string, Set<Page>>();
  const under = (key: string) => [...(filed.get(key) ?? [])];

  function unfile(page: Page): void {
    for (const key of keysOf.get(page) ?? []) {
      filed.get(key)?.delete(page);
      if (filed.get(key)?.size === 0) filed.delete(key);
    }
    keysOf.delete(page);
  }

  function place(page: Page): void {
    const { subject, asked } = page;
    const { ids, all } = projectsOf(subject);
    const followed = [...asked].flatMap(([taskId, projectId]) => (can(subject, "read", { projectId }) ? [taskId] : []));
    const keys = [
      `person ${subject.person?.id}`,
      ...(all ? [EVERY_PROJECT] : []),
      ...ids.map((id) => `project ${id}`),
      ...followed.map((id) => `task ${id}`),
    ];
    unfile(page);
    keysOf.set(page, keys);
    for (const key of keys) filed.set(key, (filed.get(key) ?? new Set()).add(page));
    onFollow(page, followed);
  }

  function remove(page: Page): void {
    unfile(page);
    onFollow(page, []);
  }

  const ofPerson = (personId: string) => under(`person ${personId}`);
  const ofProject = (projectId: string) =>
    [...under(`project ${projectId}`), ...under(EVERY_PROJECT)].filter(({ subject }) =>
      can(subject, "read", { projectId }),
    );

  return {
    ...{ place, remove, ofPerson, ofProject },
    all: () => [...keysOf.keys()],
    get size() {
      return keysOf.size;
    },
    following: (taskId) => under(`task ${taskId}`),
    concerned({ personId, projectId, permission = "read" }) {
      const administrators = under(EVERY_PROJECT).filter(({ subject }) => isAdministrator(subject));
      const members =
        projectId === undefined
          ? []
          : ofProject(projectId).filter(({ subject }) => can(subject, permission, { projectId }));
      return [...new Set([...administrators, ...members, ...(personId === undefined ? [] : ofPerson(personId))])];
    },
  };
}
