import type { Socket } from "node:net";
import type { Duplex, Writable } from "node:stream";
import { LRUCache } from "lru-cache";
import { createPlaces } from "../../../base/bounds.ts";
import { authorityOf, type Destination, destinationOf, isPublic, readAuthority } from "../../../base/egress/address.ts";
import { describeFault } from "../../../base/egress/client.ts";
import { type Network, secure, systemNetwork } from "../../../base/egress/network.ts";
import { proxyFor } from "../../../base/egress/proxy.ts";
import { findRoute, openHop, openTunnel, type Route } from "../../../base/egress/route.ts";
import { UserError } from "../../../base/errors.ts";
import type { Log } from "../../../base/log.ts";
import { type Caller, idOf, type OutwardHandler, type ProjectCaller } from "../../../base/outward.ts";
import type { Settings } from "../../../base/settings/settings.ts";
import type { Reporter } from "../../../work/threads/reporter.ts";
import { mayBePrivate, type Rules } from "../network/allowlist.ts";
import type { Gate } from "../network/gate.ts";
import { Refusal } from "../network/refusal.ts";
import type { Tally } from "../network/tally.ts";
import { forward } from "./forward.ts";
import type { Interceptor } from "./interceptor.ts";
import { carryTunnel } from "./tunnel.ts";

/** `tally` and `reporter` are given a task's id, or else a sandbox's. */
interface Dependencies<Who> {
  gate: Pick<Gate<Who>, "through">;
  tally: Pick<Tally, "count">;
  reporter: Pick<Reporter, "notice">;
  settings: Pick<Settings, "proxy">;
  log: Log;
  network?: Network;
  interceptor?: Interceptor;
}

/** One request or tunnel of a sandbox. */
interface Visit {
  destination: Destination;
  secure: boolean;
  /** The sandbox's end. When it closes, so does the far end. */
  client: Writable;
  open(route: Route, signal: AbortSignal): Promise<Socket>;
  carry(socket: Socket, route: Route): Promise<void>;
}

export const MAX_CONNECTIONS = 128;
const MAX_NOTICES = 20;
const CONNECT_TIMEOUT_MS = 30_000;
const IDLE_TIMEOUT_MS = 10 * 60_000;

/** The HTTP proxy through which a sandbox reaches the hosts that the gate lets it. */
export function createWebGateway<Who extends Caller | ProjectCaller = Caller>(
  dependencies: Dependencies<Who>,
): Required<OutwardHandler<Who>> {
  const { gate, tally, reporter, settings, log, interceptor, network = systemNetwork } = dependencies;
  const takePlace = createPlaces(MAX_CONNECTIONS);
  const reported = new LRUCache<string, Set<string>>({ max: 1000 });

  async function report(id: string, { code, host, message }: Refusal): Promise<void> {
    const keys = reported.get(id) ?? new Set();
    const key = `web:${code}:${host}`;
    if (keys.has(key) || keys.size >= MAX_NOTICES) return;
    reported.set(id, keys.add(key));
    const text = keys.size < MAX_NOTICES ? message : `${message} Further refusals will not be listed here.`;
    await reporter.notice(id, "warning", text, key).catch((err: unknown) => {
      keys.delete(key);
      log.warn({ err, id }, "Could not report a refused host");
    });
  }

  async function travel(id: string, visit: Visit, rules: Rules, revoked: AbortSignal): Promise<void> {
    const { destination, client } = visit;
    const stop = new AbortController();
    const timer = setTimeout(() => stop.abort(), CONNECT_TIMEOUT_MS);
    let socket: Socket | undefined;
    const leave = () => {
      stop.abort();
      socket?.destroy();
    };
    client.once("close", leave);
    revoked.addEventListener("abort", () => {
      // Until something has been carried, the sandbox can still be told why.
      if (socket) client.destroy();
      leave();
    });
    try {
      const permitted = (address: string) => isPublic(address) || mayBePrivate(rules, destination, address);
      const proxy = proxyFor(settings.proxy, destination, visit.secure);
      const route = await findRoute(network, destination, proxy, permitted);
      if (!route) throw new Refusal("private", destination);
      if (client.destroyed) return;
      socket = await visit.open(route, stop.signal);
      revoked.throwIfAborted();
      clearTimeout(timer);
      tally.count(id, destination, { connections: 1 });
      socket.setTimeout(IDLE_TIMEOUT_MS, leave);
      await visit.carry(socket, route);
    } catch (error) {
      revoked.throwIfAborted();
      if (error instanceof UserError) throw error;
      const why = stop.signal.aborted ? "it did not answer in time" : describeFault(error);
      throw new UserError("unreachable", `Deskhand cannot reach ${authorityOf(destination)}: ${why}.`, { status: 502 });
    } finally {
      clearTimeout(timer);
      if (socket) tally.count(id, destination, { sentBytes: socket.bytesWritten, receivedBytes: socket.bytesRead });
      leave();
    }
  }

  async function go(id: string, visit: Visit, rules: Rules, revoked: AbortSignal): Promise<void> {
    const release = takePlace(id);
    if (!release) {
      throw new UserError("busy", `A sandbox may have ${MAX_CONNECTIONS} connections open at once.`, { status: 503 });
    }
    await travel(id, visit, rules, revoked).finally(release);
  }

  /** Returns what to tell the sandbox, if the visit failed. */
  async function serve(caller: Who, visit: Visit): Promise<UserError | undefined> {
    const id = idOf(caller);
    const { destination, client } = visit;
    const gone = new AbortController();
    // A program that gives up on a tunnel closes only its own half.
    for (const event of ["end", "close"]) client.once(event, () => gone.abort());
    try {
      await gate.through(caller, destination, gone.signal, (rules, revoked) => go(id, visit, rules, revoked));
      return undefined;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (error instanceof Refusal && error.code !== "unanswered") {
        tally.count(id, destination, { refusals: 1, lastRefusal: error.message });
        // The person who denied or revoked a host knows of it already.
        if (error.code !== "denied" && error.code !== "revoked") await report(id, error);
      }
      return error;
    }
  }

  return {
    async request(caller, request, response) {
      const url = URL.parse(request.url ?? "");
      const destination = url && destinationOf(url);
      const tls = url?.protocol === "https:";
      const failure = !destination
        ? new UserError("bad_request", "This is Deskhand's web proxy. Ask it for a whole http or https address.")
        : await serve(caller, {
            destination,
            secure: tls,
            client: response,
            open: async (route, signal) =>
              tls
                ? secure(await openTunnel(network, route, signal), destination.host, signal)
                : openHop(network, route, signal),
            async carry(socket, route) {
              if (await interceptor?.request({ caller, route, socket }, url, request, response)) return;
              await forward({ url, socket, proxy: tls ? undefined : route.proxy }, request, response);
            },
          });
      if (!failure) return;
      if (response.headersSent) return void response.destroy();
      response.writeHead(failure.status, reasonOf(failure), { "content-type": "text/plain; charset=utf-8" });
      response.end(`${failure.message}\n`);
    },

    async connect(caller, request, client, head) {
      // The HTTP server has let go of this socket, and a reset by the sandbox is no fault of ours.
      client.on("error", () => {});
      const { host, port } = readAuthority(request.url ?? "") ?? {};
      const failure =
        !host || !port
          ? new UserError("bad_request", "CONNECT needs a host and a port.")
          : await serve(caller, {
              destination: { host, port },
              secure: true,
              client,
              open: (route, signal) => openTunnel(network, route, signal),
              async carry(socket, route) {
                if (await interceptor?.tunnel({ caller, route, socket }, client, head)) return;
                await carryTunnel({ host, port }, client, head, socket);
              },
            });
      if (failure && client.writable) refuseTunnel(client, failure);
    },
  };
}

function refuseTunnel(client: Duplex, failure: UserError): void {
  const body = `${failure.message}\n`;
  const head = [
    `HTTP/1.1 ${failure.status} ${reasonOf(failure)}`,
    "Content-Type: text/plain; charset=utf-8",
    `Content-Length: ${Buffer.byteLength(body)}`,
    "Connection: close",
  ];
  client.resume().end(`${head.join("\r\n")}\r\n\r\n${body}`);
}

/** Most programs show only the status line of a proxy's refusal. */
function reasonOf({ message }: UserError): string {
  return message.replace(/[^ -~]/g, " ");
}
