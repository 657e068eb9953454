import { allOf } from "@deskhand/protocol/link";
import type Docker from "dockerode";
import { messageOf } from "../../../base/errors.ts";
import { eventually } from "../../../base/patience.ts";
import { unless } from "./client.ts";
import { confinementVariable } from "./confinement.ts";
import { containerOptions, type Limits, type Make } from "./container-options.ts";
import type { Identity } from "./names.ts";
import { ensureSubnet, removeSubnet } from "./subnets.ts";

const RACE_TIMEOUT_MS = 60_000;

export async function createSandbox(
  docker: Docker,
  identity: Identity,
  wanted: Make & { limits: Limits },
): Promise<void> {
  const container = docker.getContainer(identity.name);
  const inspect = (): Promise<Docker.ContainerInspectInfo | undefined> => unless([404], container.inspect());
  // Both settle before a failure is reported, or a removal that follows it could miss the slower one.
  await allOf([ensureSubnet(docker, identity), docker.createVolume({ Name: identity.name, Labels: identity.labels })]);

  const existing = await inspect();
  if (existing && !existing.Config.Env.includes(confinementVariable(wanted.profile, wanted.host))) {
    await removeContainer(docker, identity);
  } else if (existing) {
    const names = Object.keys(wanted.limits) as (keyof Limits)[];
    if (names.some((name) => existing.HostConfig[name] !== wanted.limits[name])) await container.update(wanted.limits);
    return;
  }
  if (await unless([409], docker.createContainer(containerOptions(identity, wanted)))) return;
  // Someone else holds the name. The engine reserves it a moment before the container can be seen.
  if (!(await eventually(async () => !!(await inspect()), RACE_TIMEOUT_MS))) {
    throw new Error(`The engine has reserved the name ${identity.name} for a container that it does not show`);
  }
}

export async function startContainer(docker: Docker, identity: Identity): Promise<void> {
  const container = docker.getContainer(identity.name);
  try {
    await unless([304], container.start());
  } catch (error) {
    if (!/network .* not found/.test(messageOf(error))) throw error;
    // `docker network prune` takes the subnet of a sleeping sandbox.
    await ensureSubnet(docker, identity);
    await docker.getNetwork(identity.name).connect({ Container: identity.name });
    await unless([304], container.start());
  }
}

export async function removeContainer(docker: Docker, { name }: Identity): Promise<void> {
  const container = docker.getContainer(name);
  // 409 means that a removal is already under way.
  await unless([404, 409], container.remove({ force: true }));
  const isGone = async (): Promise<boolean> => !(await unless([404], container.inspect()));
  if (!(await eventually(isGone, RACE_TIMEOUT_MS))) throw new Error(`The engine did not remove the container ${name}`);
}

export async function removeSandbox(docker: Docker, identity: Identity): Promise<void> {
  await removeContainer(docker, identity);
  await removeSubnet(docker, identity);
  await unless([404], docker.getVolume(identity.name).remove());
}
