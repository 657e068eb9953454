import { setTimeout as sleep } from "node:timers/promises";
import { ClientEvent, type ServerEvent, sockets } from "@deskhand/protocol";
import type { Bus, Hint } from "../../base/events/bus.ts";
import { handleSocket, type SocketHandler } from "../../base/routes/handler.ts";
import { readInput } from "../../base/routes/input.ts";
import type { Presence, Watcher } from "../../features/assignments/presence.ts";
import { personOf } from "../../work/people/allowed.ts";
import type { Placer } from "../../work/tasks/placer.ts";
import type { TaskViews } from "../tasks/views.ts";
import { AUDIENCES } from "./audience.ts";
import { entryEvent } from "./entry-event.ts";
import { createPages, type Page } from "./pages.ts";

/** A page this far behind is cut off. It reconnects, and loads everything again. */
const MAX_BUFFERED = 16 * 1024 * 1024;
const PACE_MS = 25;

function send(to: Page[], event: ServerEvent): void {
  if (to.length === 0) return;
  const bytes = Buffer.from(JSON.stringify(event));
  for (const { peer } of to) {
    if (peer.bufferedAmount > MAX_BUFFERED) peer.terminate();
    else peer.send(bytes, { binary: false });
  }
}

export function eventSocket(
  projectsOfTasks: Placer,
  bus: Bus,
  views: Pick<TaskViews, "some">,
  presence: Presence,
): SocketHandler {
  const pages = createPages(({ watcher }, taskIds) => presence.watch(watcher, taskIds));
  const changedTasks = new Set<string>();
  let flushing = false;

  /** For when an event is lost. */
  function cutOff(): void {
    for (const { peer } of pages.all()) peer.terminate();
  }

  /** One read at a time, so that pages get each task's views in order however many changes come. */
  async function flush(): Promise<void> {
    flushing = true;
    try {
      while (changedTasks.size > 0) {
        const taskIds = [...changedTasks];
        changedTasks.clear();
        for (const task of await views.some(taskIds)) send(pages.ofProject(task.projectId), { type: "task", task });
        await sleep(PACE_MS);
      }
    } catch {
      cutOff();
    }
    flushing = false;
  }

  async function hint({ type, topic, id, to }: Extract<Hint, { type: "changed" }>): Promise<void> {
    const event = { type, topic, id };
    const audience = AUDIENCES[topic];
    if (to || audience === "administrators") return send(pages.concerned(to ?? {}), event);
    if (id === null || audience === "everyone") return send(pages.all(), event);
    if (audience === "person") return send(pages.ofPerson(id), event);
    const projectId = audience === "project" ? id : (await projectsOfTasks([id])).get(id);
    if (projectId !== undefined) send(pages.ofProject(projectId), event);
  }

  bus.subscribe((change) => {
    if (pages.size === 0) return;
    if (change.type === "task") {
      changedTasks.add(change.taskId);
      if (!flushing) void flush();
    } else if (change.type === "entry") {
      const following = pages.following(change.taskId);
      for (const deltas of [true, false]) {
        const to = following.filter((page) => page.deltas === deltas);
        send(to, entryEvent(change, deltas));
      }
    } else if (change.type === "task.deleted") {
      send(pages.ofProject(change.projectId), { type: "task_deleted", taskId: change.taskId });
    } else if (change.type === "changed") hint(change).catch(cutOff);
    else if (change.type === "person.changed" || change.type === "role.changed") {
      for (const page of pages.ofPerson(change.person.id)) pages.place(page);
    }
  });

  /** The answer is the same for a task that may not be read as for one that does not exist. */
  async function follow(page: Page, { taskIds, deltas = false }: ClientEvent): Promise<void> {
    const asked = await projectsOfTasks(taskIds);
    if (page.peer.readyState !== page.peer.OPEN) return;
    pages.place(Object.assign(page, { asked, deltas }));
    send([page], { type: "following", taskIds });
  }

  return handleSocket(sockets.events, async (peer, _params, _query, { subject }) => {
    const watcher: Watcher = { person: personOf(subject), send: (event) => send([page], event) };
    const page: Page = { peer, subject, asked: new Map(), deltas: false, watcher };
    let answered = Promise.resolve();
    pages.place(page);
    peer.on("close", () => pages.remove(page));
    peer.on("message", (message: Buffer) => {
      try {
        const event = readInput(ClientEvent, message);
        // In order, and with no more read meanwhile.
        peer.pause();
        answered = answered
          .then(() => follow(page, event))
          .then(
            () => peer.resume(),
            () => peer.terminate(),
          );
      } catch {
        peer.close(1007, "Malformed event");
      }
    });
    peer.resume();
  });
}
