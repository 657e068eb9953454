import { setTimeout as sleep } from "node:timers/promises";
import { ClientEvent, type ServerEvent, sockets } from "@deskhand/protocol";
import type { WebSocket } from "ws";
import type { Bus } from "../../base/events/bus.ts";
import { handleSocket, type SocketHandler } from "../../base/routes/handler.ts";
import { readInput } from "../../base/routes/input.ts";
import type { TaskViews } from "../tasks/views.ts";
import { entryEvent } from "./entry-event.ts";

/** A page this far behind is cut off. It reconnects, and loads everything again. */
const MAX_BUFFERED = 16 * 1024 * 1024;
const PACE_MS = 25;

export function eventSocket(bus: Bus, views: TaskViews): SocketHandler {
  const following = new Map<WebSocket, Omit<ClientEvent, "type">>();
  const changedTasks = new Set<string>();
  let flushing = false;

  function send(peers: Iterable<WebSocket>, event: ServerEvent): void {
    const text = JSON.stringify(event);
    for (const peer of peers) {
      if (peer.bufferedAmount > MAX_BUFFERED) peer.terminate();
      else peer.send(text);
    }
  }

  /** One read at a time, so that pages get each task's views in order however many changes come. */
  async function flush(): Promise<void> {
    flushing = true;
    try {
      while (changedTasks.size > 0) {
        const taskIds = [...changedTasks];
        changedTasks.clear();
        for (const task of await views.some(taskIds)) send(following.keys(), { type: "task", task });
        await sleep(PACE_MS);
      }
    } catch {
      for (const peer of following.keys()) peer.terminate();
    }
    flushing = false;
  }

  bus.subscribe((change) => {
    if (following.size === 0) return;
    if (change.type === "task") {
      changedTasks.add(change.taskId);
      if (!flushing) void flush();
    } else if (change.type === "entry") {
      for (const [peer, { taskIds, deltas }] of following) {
        if (taskIds.includes(change.taskId)) send([peer], entryEvent(change, deltas));
      }
    } else if (change.type === "task.deleted") send(following.keys(), { type: "task_deleted", taskId: change.taskId });
    else if (change.type === "changed") send(following.keys(), change);
  });

  return handleSocket(sockets.events, async (peer) => {
    following.set(peer, { taskIds: [] });
    peer.on("close", () => following.delete(peer));
    peer.on("message", (message: Buffer) => {
      try {
        const { taskIds, deltas } = readInput(ClientEvent, message);
        following.set(peer, { taskIds, deltas });
        send([peer], { type: "following", taskIds });
      } catch {
        peer.close(1007, "Malformed event");
      }
    });
    peer.resume();
  });
}
