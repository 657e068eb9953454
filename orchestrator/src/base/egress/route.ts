import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { isIP, type Socket } from "node:net";
import { authorityOf, type Destination, destinationOf } from "./address.ts";
import { type Network, secure } from "./network.ts";
import { proxyHeaders } from "./proxy.ts";

/** The way to an allowed destination: the addresses to dial, which are the proxy's if there is one. */
export interface Route {
  destination: Destination;
  proxy: URL | undefined;
  addresses: string[];
  port: number;
}

/** What a host stands for. Behind some proxies, outside names do not resolve at all, and then that is nothing. */
export async function addressesOf(network: Network, host: string, proxy?: URL): Promise<string[]> {
  return isIP(host) ? [host] : network.resolve(host).catch((error) => (proxy ? [] : Promise.reject(error)));
}

/** Looks the name up once, so that the addresses checked are the addresses dialled. Undefined if none is permitted. */
export async function findRoute(
  network: Network,
  destination: Destination,
  proxy: URL | undefined,
  permitted: (address: string) => boolean,
): Promise<Route | undefined> {
  const via = proxy && destinationOf(proxy);
  const found = await addressesOf(network, destination.host, via && proxy);
  const addresses = found.filter(permitted);
  if (!via)
    return addresses.length > 0 ? { destination, proxy: undefined, addresses, port: destination.port } : undefined;
  // The proxy chooses the address, so all must pass.
  if (addresses.length < found.length) return undefined;
  return { destination, proxy, addresses: await addressesOf(network, via.host), port: via.port };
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
