import { get } from "node:http";
import { json } from "node:stream/consumers";

/** A container's place on one network, with the names that it answers to there. */
export interface Endpoint {
  container: string;
  network: string;
  address: string;
  names: string[];
}

interface Inspection {
  Name?: string;
  Config?: { Hostname?: string };
  NetworkSettings?: { Networks?: Record<string, { IPAddress?: string; Aliases?: string[] | null }> };
}

/** Every running container's endpoints, as the container at `from` should find them. */
export async function listEndpoints(socketPath: string, from: string): Promise<Endpoint[]> {
  const ask = <Reply>(path: string): Promise<Reply> =>
    new Promise((resolve, reject) => {
      get({ socketPath, path }, (response) => resolve(json(response) as Promise<Reply>)).on("error", reject);
    });
  // Only an inspection has the aliases, which is what a Compose service's name is.
  const endpointsOf = async ({ Id: container }: { Id: string }): Promise<Endpoint[]> => {
    const { Name = "", Config, NetworkSettings } = await ask<Inspection>(`/containers/${container}/json`);
    return Object.entries(NetworkSettings?.Networks ?? {}).map(([network, { IPAddress = "", Aliases }]) => {
      const names = [Name.slice(1), Config?.Hostname ?? "", ...(Aliases ?? [])];
      return { container, network, address: IPAddress, names: names.map((name) => name.toLowerCase()) };
    });
  };
  const list = async (query: string): Promise<Endpoint[]> => {
    const containers = await ask<{ Id: string }[]>(`/containers/json${query}`);
    return (await Promise.all(containers.map(endpointsOf))).flat().filter(({ address }) => address !== "");
  };
  const running = await list("");
  // A container's first request can come before the daemon lists it as running. An inspection waits for that.
  return running.some(({ address }) => address === from) ? running : list("?all=1");
}

/** The address that `host` stands for, to the container at `from`, if it is a container on one of its networks. */
export function findNeighbour(endpoints: Endpoint[], from: string, host: string): string | undefined {
  const asker = endpoints.find(({ address }) => address === from)?.container;
  const networks = endpoints.filter(({ container }) => container === asker).map(({ network }) => network);
  const isNamed = ({ address, names, network }: Endpoint): boolean =>
    address === host || names.some((name) => host === name || host === `${name}.${network.toLowerCase()}`);
  return endpoints.find((endpoint) => networks.includes(endpoint.network) && isNamed(endpoint))?.address;
}
