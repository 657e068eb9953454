import type Docker from "dockerode";
import type { Observation } from "../runtime.ts";
import { unless } from "./client.ts";
import { chosenStrict, confinementVariable } from "./confinement.ts";
import type { Make } from "./container-options.ts";

/** What the engine records for a container that it lost track of, as after a reboot. */
const LOST = 255;
/** A container that the engine shut down ends with one of these: cleanly, killed, terminated or lost. */
const SHUTDOWN_CODES = [0, 137, 143, LOST];

export async function observe(docker: Docker, name: string, current: Make): Promise<Observation> {
  const container = await unless([404], docker.getContainer(name).inspect());
  if (!container) return { kind: "absent", hasVolume: !!(await unless([404], docker.getVolume(name).inspect())) };

  const { Id: runtimeId, State: state, Config: config } = container;
  // Whether a project still wants `strict` is not known here. `create` replaces the container if it does not.
  const profile = config.Env.includes(`DESKHAND_PROFILE_REASON=${chosenStrict.reason}`)
    ? chosenStrict
    : current.profile;
  const outdated = config.Image !== current.image || !config.Env.includes(confinementVariable(profile, current.host));
  if (state.Running) return { kind: "running", runtimeId, outdated };
  if (state.Status === "created") return { kind: "created", runtimeId, outdated };
  if (state.Status === "removing") return { kind: "unknown", reason: "The container is being removed", alone: true };
  return {
    kind: "exited",
    runtimeId,
    // A dead container can never start again; it has to be replaced.
    outdated: outdated || state.Dead,
    exitCode: state.ExitCode,
    outOfMemory: state.OOMKilled,
    engineRestarted: await wentDownWithEngine(docker, state),
  };
}

/** The API has no start time, but the engine makes its default bridge anew each time it starts. */
async function wentDownWithEngine(docker: Docker, state: Docker.ContainerInspectInfo["State"]): Promise<boolean> {
  if (!SHUTDOWN_CODES.includes(state.ExitCode)) return false;
  const bridge = await unless([404], docker.getNetwork("bridge").inspect());
  return bridge ? Date.parse(state.StartedAt) < Date.parse(bridge.Created) : state.ExitCode === LOST;
}
