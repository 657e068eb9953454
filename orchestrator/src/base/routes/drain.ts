import type { ServerResponse } from "node:http";
import type { OutwardHandler } from "../outward.ts";

/** Lets the work under way finish before the server stops. Nothing rests on it: being cut off is safe, only wasteful. */
export interface Drain {
  readonly begun: boolean;
  /** Has the drain wait for this reply. */
  track(response: ServerResponse): void;
  /** Resolves once nothing is under way, or else at the deadline, with how many replies are then unfinished. */
  finish(deadline: AbortSignal): Promise<number>;
}

export function createDrain(): Drain {
  const underWay = new Set<ServerResponse>();
  let onIdle: (() => void) | undefined;
  return {
    get begun() {
      return onIdle !== undefined;
    },
    track(response) {
      underWay.add(response);
      response.once("close", () => {
        underWay.delete(response);
        if (underWay.size === 0) onIdle?.();
      });
    },
    finish: (deadline) =>
      new Promise((resolve) => {
        onIdle = () => resolve(underWay.size);
        deadline.addEventListener("abort", onIdle);
        if (underWay.size === 0 || deadline.aborted) onIdle();
      }),
  };
}

/** Other services, such as the web, carry requests that may never end. */
const WAITED_FOR = ["model", "git", "store", "files"];

/** Has the drain wait for what sandboxes are asking of the server. */
export function drained<S extends Record<string, OutwardHandler>>(drain: Drain, services: S): S {
  const wrap = (name: string, handler: OutwardHandler): OutwardHandler => ({
    ...handler,
    async request(caller, request, response) {
      // An agent follows each answer with a new request. Left waiting, it costs nothing, and is sent again after the restart.
      if (drain.begun && name === "model") return;
      drain.track(response);
      await handler.request(caller, request, response);
    },
  });
  const entries = Object.entries(services).map(([name, handler]) => [
    name,
    WAITED_FOR.includes(name) ? wrap(name, handler) : handler,
  ]);
  return Object.fromEntries(entries) as S;
}
