import { ClientEvent, type ServerEvent, shareApi, sockets, type Task } from "@deskhand/protocol";
import type { Bus } from "../../base/events/bus.ts";
import { type Handler, handle, handleSocket, type SocketHandler } from "../../base/routes/handler.ts";
import { readInput } from "../../base/routes/input.ts";
import { forLink } from "../../work/threads/for-link.ts";
import { entryEvent } from "../events/entry-event.ts";
import type { TaskViews } from "../tasks/views.ts";

/** A viewer this far behind is cut off. The page reconnects, and loads everything again. */
const MAX_BUFFERED = 4 * 1024 * 1024;

/** What a view-only link shows of its task. Each field is named, so that a new one is not shown unless it is added. */
export function asViewed(task: Task): Task {
  const { id, number, title, stage, skipPlan, trial, branch, working, settled, control, checklist } = task;
  const { agent, model, latestAction, needs, outcome, summary, retry, createdAt, updatedAt } = task;
  const { state, attempt, restarts, maxRestarts, restartAt, queuePlace } = task.sandbox;
  return {
    ...{ id, number, title, stage, skipPlan, trial, branch, working, settled, control, checklist },
    ...{ agent, model, latestAction, outcome, summary, retry, createdAt, updatedAt },
    needs: needs?.kind === "question" ? needs : null,
    sandbox: {
      ...{ state, attempt, restarts, maxRestarts, restartAt, queuePlace },
      ...{ runtimeId: null, reason: null, lastLog: null, diskBytes: null, startup: null, unsaved: null, damage: null },
    },
    projectId: "",
    createdBy: null,
    base: null,
    waitsFor: [],
    waiting: null,
    comparison: null,
    checks: [],
    pushes: [],
    pullRequests: [],
  };
}

export function viewRoutes(views: Pick<TaskViews, "show">): Handler[] {
  return [handle(shareApi.task, async ({ params }) => asViewed(await views.show(params.task)))];
}

/** Apart from the owner's event socket, so that no event reaches a viewer unless it is named here. */
export function viewSocket(bus: Bus, views: Pick<TaskViews, "show">): SocketHandler {
  return handleSocket(sockets.view, async (peer, { task: taskId }) => {
    let stale = false;
    let reading = false;
    let follow: ClientEvent | undefined;
    const send = (event: ServerEvent) =>
      peer.bufferedAmount > MAX_BUFFERED ? peer.terminate() : peer.send(JSON.stringify(event));

    /** One read at a time, so that the views arrive in order. */
    async function sendTask(): Promise<void> {
      stale = true;
      if (reading) return;
      for (reading = true; stale; ) {
        stale = false;
        send({ type: "task", task: asViewed(await views.show(taskId)) });
      }
      reading = false;
    }

    const unsubscribe = bus.subscribe((change) => {
      if (change.type === "entry" && change.taskId === taskId)
        send(entryEvent({ ...change, entry: forLink(change.entry) }, follow?.deltas));
      if (change.type === "changed" && change.topic === "thread" && change.id === taskId) send(change);
      if (change.type === "task" && change.taskId === taskId) sendTask().catch(() => peer.terminate());
    });
    peer.on("close", unsubscribe).on("message", (message: Buffer) => {
      try {
        follow = readInput(ClientEvent, message);
        send({ type: "following", taskIds: follow.taskIds.filter((id) => id === taskId) });
      } catch {
        peer.close(1007, "Malformed event");
      }
    });
    peer.resume();
    await sendTask();
  });
}
