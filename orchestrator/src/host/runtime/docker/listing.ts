import type Docker from "dockerode";
import { INSTALLATION_LABEL, labelFilter, SANDBOX_LABEL } from "./names.ts";

export async function listSandboxes(
  docker: Docker,
  installationId: string,
): Promise<{ id: string; running: boolean }[]> {
  const filters = labelFilter({ [INSTALLATION_LABEL]: installationId });
  const [containers, volumes, networks] = await Promise.all([
    docker.listContainers({ all: true, filters }),
    docker.listVolumes({ filters }),
    docker.listNetworks({ filters }),
  ]);
  if (volumes.Warnings?.length)
    throw new Error(`The engine could not list all volumes: ${volumes.Warnings.join("; ")}`);

  const idsOf = (things: { Labels?: Record<string, string> }[]): Set<string> =>
    new Set(things.flatMap((thing) => thing.Labels?.[SANDBOX_LABEL] ?? []));
  const running = idsOf(containers.filter(({ State }) => State === "running" || State === "paused"));
  const all = idsOf([...containers, ...(volumes.Volumes ?? []), ...networks]);
  return [...all].map((id) => ({ id, running: running.has(id) }));
}
