import type { ServerHttp2Stream } from "node:http2";
import type { Socket } from "node:net";
import type { Announcement, OutwardService } from "@deskhand/protocol/link";
import { ignore } from "../shared/failures.ts";
import { accept, reply } from "../shared/streams.ts";
import { splice } from "./splice.ts";

export interface Outward {
  /** Keeps a connection from inside the sandbox until the orchestrator fetches it. */
  hold(service: OutwardService, socket: Socket): void;
  announceOn(stream: ServerHttp2Stream): void;
  carry(id: number, stream: ServerHttp2Stream): void;
}

interface Held extends Announcement {
  socket: Socket;
  deadline: NodeJS.Timeout;
}

const defaultLimits = { holdMs: 4 * 60_000, maxHeldPerService: 256 };

/** The link counts as up while the orchestrator listens for announcements. */
export function createOutward(onLink: (up: boolean) => void, limits = defaultLimits): Outward {
  const held = new Map<number, Held>();
  let listener: ServerHttp2Stream | undefined;
  let lastId = 0;

  function announce({ id, service }: Announcement): void {
    if (listener?.writable) listener.write(`${JSON.stringify({ id, service })}\n`);
  }

  function release(id: number): Socket | undefined {
    const connection = held.get(id);
    clearTimeout(connection?.deadline);
    held.delete(id);
    return connection?.socket;
  }

  return {
    hold(service, socket) {
      socket.on("error", ignore);
      if ([...held.values()].filter((other) => other.service === service).length >= limits.maxHeldPerService) {
        socket.destroy();
        return;
      }
      const id = ++lastId;
      const connection = { id, service, socket, deadline: setTimeout(() => socket.destroy(), limits.holdMs) };
      held.set(id, connection);
      socket.on("close", () => release(id));
      announce(connection);
    },

    announceOn(stream) {
      if (!accept(stream)) return;
      if (listener) onLink(false);
      listener?.close();
      listener = stream.resume();
      stream.on("close", () => {
        if (listener !== stream) return;
        listener = undefined;
        onLink(false);
      });
      onLink(true);
      for (const connection of held.values()) announce(connection);
    },

    carry(id, stream) {
      const socket = held.get(id)?.socket;
      if (!socket) reply(stream, 404, { message: `Connection ${id} is no longer waiting` });
      else if (accept(stream)) {
        release(id);
        splice(stream, socket);
      }
    },
  };
}
