import type Docker from "dockerode";
import { messageOf } from "../../../base/errors.ts";
import { connect, type EngineAddress } from "./client.ts";
import { confinementFor, type HostConfinement } from "./confinement.ts";
import { readLogs } from "./logs.ts";

/** Runs a real container inside one confined as `nested`. Returns why that failed, or null if it worked. */
export function probeNested(engine: EngineAddress, image: string, host: HostConfinement): Promise<string | null> {
  const command = ["timeout", "--kill-after=5", "120", "/opt/desk/libexec/probe"];
  return attempt(engine, image, command, confinementFor("nested", host));
}

/** The engine may be on another machine, so the way to know is to ask it for a container under that profile. */
export async function hasAppArmorProfile(engine: EngineAddress, image: string): Promise<boolean> {
  const { SecurityOpt } = confinementFor("nested", { appArmor: true });
  return (await attempt(engine, image, ["true"], { SecurityOpt })) === null;
}

async function attempt(
  engine: EngineAddress,
  image: string,
  command: string[],
  confinement: Docker.HostConfig,
): Promise<string | null> {
  const { docker, patient } = await connect(engine);
  const container = await docker.createContainer({
    Image: image,
    Entrypoint: command,
    Labels: { "deskhand.probe": "" },
    Volumes: { "/home": {} },
    HostConfig: { ...confinement, NetworkMode: "none", LogConfig: { Type: "json-file", Config: {} } },
  });
  try {
    await container.start();
    const { StatusCode } = await patient.getContainer(container.id).wait();
    return StatusCode === 0 ? null : (await readLogs(container, 2)).trim() || `status ${StatusCode}`;
  } catch (error) {
    // The engine refuses to start it at all on a host with no /dev/fuse, say.
    return messageOf(error);
  } finally {
    await container.remove({ force: true, v: true });
  }
}
