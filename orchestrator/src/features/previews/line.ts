import { Agent } from "node:http";
import type { Duplex } from "node:stream";
import { previewBounds } from "@deskhand/protocol";
import { UserError } from "../../base/errors.ts";
import type { Link } from "../../work/sandboxes/link.ts";

/** The connections to one sandbox's ports. */
export interface Line {
  /** A new connection. Throws when there are too many. */
  dial(port: number): Duplex;
  /** Keeps HTTP connections for later requests. */
  pool: Agent;
}

/** Node's pool calls these on a socket. A link's stream has no network under it for them to act on. */
const AS_SOCKET = { setKeepAlive() {}, ref() {}, unref() {} };

export function tooBusy(): UserError {
  const message = "Too many connections to this task's ports are open. Close some, and try again.";
  return new UserError("too_many_connections", message, { status: 503 });
}

export function createLine(link: Link): Line {
  let open = 0;

  function dial(port: number): Duplex {
    if (open >= previewBounds.connections) throw tooBusy();
    const stream = link.stream("port", { port });
    open++;
    return stream.once("close", () => open--);
  }

  function createConnection({ port }: { port: number }, refuse: (error: unknown) => void): Duplex | undefined {
    try {
      const stream = Object.assign(dial(port), AS_SOCKET);
      // An idle one that the app has closed must leave the pool.
      return stream.once("end", () => stream.end());
    } catch (error) {
      return void refuse(error);
    }
  }

  const pool = new Agent({ keepAlive: true, maxSockets: 32, maxFreeSockets: 8 });
  return { dial, pool: Object.assign(pool, { createConnection }) };
}
