import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import type { Route } from "../../../base/egress/route.ts";
import type { Caller, ProjectCaller } from "../../../base/outward.ts";

/** A visit that has been admitted. `socket` is its far end, which the gateway closes afterwards. */
export interface Admitted {
  caller: Caller | ProjectCaller;
  route: Route;
  socket: Socket;
}

/** May carry an admitted visit in the gateway's place. Each resolves when it is over, or to false if it declines. */
export interface Interceptor {
  /** The sandbox's `CONNECT` has not been answered yet. */
  tunnel(visit: Admitted, client: Duplex, head: Buffer): Promise<boolean>;
  request(visit: Admitted, url: URL, request: IncomingMessage, response: ServerResponse): Promise<boolean>;
}
