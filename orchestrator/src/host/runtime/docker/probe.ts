import type Docker from "dockerode";
import { messageOf } from "../../../base/errors.ts";
import { connect, type EngineAddress } from "./client.ts";
import { confinementFor, type HostConfinement } from "./confinement.ts";
import type { Limits } from "./container-options.ts";
import { readLogs } from "./logs.ts";

/** There only while the kernel has IPv6. */
export const IPV6_SETTINGS = "/proc/sys/net/ipv6";

/** Runs a real container inside one confined as `nested`. Returns why that failed, or null if it worked. */
export async function probeNested(engine: EngineAddress, image: string, host: HostConfinement): Promise<string | null> {
  const command = ["timeout", "--verbose", "--kill-after=5", "300", "/opt/desk/libexec/probe"];
  const result = await attempt(engine, image, command, confinementFor("nested", host));
  return "failure" in result ? result.failure : null;
}

/** The engine may be on another machine, so the way to know is to ask it for a container under that profile. */
export async function hasAppArmorProfile(engine: EngineAddress, image: string): Promise<boolean> {
  const { SecurityOpt } = confinementFor("nested", { appArmor: true });
  return "output" in (await attempt(engine, image, ["true"], { SecurityOpt }));
}

/** False too when the engine cannot say, so that a sandbox then still has its IPv6 switched off. */
export async function lacksIpv6(engine: EngineAddress, image: string): Promise<boolean> {
  return "output" in (await attempt(engine, image, ["test", "!", "-e", IPV6_SETTINGS], {}));
}

/** The engine may be on another machine, so the room for volumes is asked from inside a container. */
export async function probeLimits(
  engine: EngineAddress,
  image: string,
  limits: Limits,
): Promise<{ freeMb: number } | { failure: string }> {
  const result = await attempt(engine, image, ["df", "--output=avail", "--block-size=1M", "/home"], limits);
  return "failure" in result ? result : { freeMb: Number(/\d+/.exec(result.output)?.[0]) };
}

export async function askImage(engine: EngineAddress, image: string, command: string[]): Promise<string> {
  const result = await attempt(engine, image, command, {});
  if ("failure" in result) throw new Error(result.failure);
  return result.output;
}

async function attempt(
  engine: EngineAddress,
  image: string,
  command: string[],
  options: Docker.HostConfig,
): Promise<{ output: string } | { failure: string }> {
  const { docker, patient } = await connect(engine);
  let container: Docker.Container | undefined;
  try {
    container = await docker.createContainer({
      Image: image,
      Entrypoint: command,
      Labels: { "deskhand.probe": "" },
      Volumes: { "/home": {} },
      HostConfig: { ...options, NetworkMode: "none", LogConfig: { Type: "json-file", Config: {} } },
    });
    await container.start();
    const { StatusCode } = await patient.getContainer(container.id).wait();
    const output = (await readLogs(container, 2)).trim();
    return StatusCode === 0 ? { output } : { failure: output || `status ${StatusCode}` };
  } catch (error) {
    // The engine refuses to make or start it at all on a host with no /dev/fuse, say.
    return { failure: messageOf(error) };
  } finally {
    await container?.remove({ force: true, v: true });
  }
}
