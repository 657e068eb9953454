import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { isIP, type Socket } from "node:net";
import { connect as connectTls } from "node:tls";
import { authorityOf, type Destination, destinationOf, isPublic } from "../../../base/egress/address.ts";
import { proxyHeaders } from "../../../base/egress/proxy.ts";
import { mayBePrivate, type Rules } from "../network/allowlist.ts";
import { Refusal } from "../network/refusal.ts";
import type { Network } from "./network.ts";

/** The way to an allowed destination: the addresses to dial, which are the proxy's if there is one. */
export interface Route {
  destination: Destination;
  proxy: URL | undefined;
  addresses: string[];
  port: number;
}

/** Looks the name up once, so that the addresses checked are the addresses dialled. */
export async function findRoute(
  network: Network,
  rules: Rules,
  destination: Destination,
  proxy: URL | undefined,
): Promise<Route> {
  const resolve = async (host: string) => (isIP(host) ? [host] : network.resolve(host));
  const permitted = (address: string) => isPublic(address) || mayBePrivate(rules, destination, address);
  const via = proxy && destinationOf(proxy);
  if (!via) {
    const addresses = (await resolve(destination.host)).filter(permitted);
    if (addresses.length === 0) throw new Refusal("private", destination);
    return { destination, proxy: undefined, addresses, port: destination.port };
  }
  // The proxy chooses the address, so all must pass. Behind some proxies, outside names do not resolve at all.
  if (!(await resolve(destination.host).catch(() => [])).every(permitted)) throw new Refusal("private", destination);
  return { destination, proxy, addresses: await resolve(via.host), port: via.port };
}

/** A connection to the first hop: the destination, or the proxy. */
export async function openHop(network: Network, route: Route, signal: AbortSignal): Promise<Socket> {
  const socket = await network.dial(route.addresses, route.port, signal);
  const proxy = route.proxy?.protocol === "https:" ? destinationOf(route.proxy) : undefined;
  return proxy ? secure(socket, proxy.host, signal) : socket;
}

/** A connection that carries bytes to the destination itself. */
export async function openTunnel(network: Network, route: Route, signal: AbortSignal): Promise<Socket> {
  const socket = await openHop(network, route, signal);
  if (!route.proxy) return socket;
  const path = authorityOf(route.destination);
  try {
    const headers = { host: path, ...proxyHeaders(route.proxy) };
    const asking = request({ method: "CONNECT", path, headers, createConnection: () => socket }).end();
    // Destroying the socket below fails the request once more.
    asking.on("error", () => {});
    const [answer, , head] = (await once(asking, "connect", { signal })) as [IncomingMessage, Socket, Buffer];
    if (answer.statusCode !== 200) throw new Error(`the server's own proxy answered ${answer.statusCode}`);
    socket.unshift(head);
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

export async function secure(plain: Socket, host: string, signal: AbortSignal): Promise<Socket> {
  const socket = connectTls({ socket: plain, host, ...(!isIP(host) && { servername: host }) });
  try {
    await once(socket, "secureConnect", { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
