import { defaultProjectSettings } from "@deskhand/protocol";
import type { EngineAddress } from "../runtime/docker/client.ts";
import { limitsFor } from "../runtime/docker/container-options.ts";
import type { EngineInfo } from "../runtime/docker/engine-info.ts";
import { probeLimits } from "../runtime/docker/probe.ts";
import { MAX_PROCESSES } from "../runtime/runtime.ts";
import { gigabytes } from "../setup/resources.ts";
import { type Check, failing, passing } from "./check.ts";

/** Runs a container with a sandbox's limits, which also looks at the disk that holds the engine's volumes. */
export async function checkSandbox(
  engine: EngineAddress,
  info: EngineInfo,
  image: string,
  minFreeMb: number,
): Promise<Check[]> {
  const found = await probeLimits(engine, image, limitsFor({ ...defaultProjectSettings, pids: MAX_PROCESSES }, info));
  if ("failure" in found) {
    const detail = `The engine does not start a container with a sandbox's limits (${found.failure})`;
    return [failing("limits", detail, "Mend what the engine names, or use another engine.")];
  }
  const unheld = Object.entries(info.canLimit).flatMap(([resource, can]) => (can ? [] : [resource]));
  const remedy = "For a rootless engine, have systemd delegate the cpu, memory and pids controllers to its user.";
  const disk = `The engine's volumes have ${gigabytes(found.freeMb)} free`;
  return [
    unheld.length === 0
      ? passing("limits", "A container ran with a sandbox's limits on CPU, memory and processes")
      : { ...passing("limits", `The engine cannot limit a sandbox's ${unheld.join(" or ")}`), remedy },
    found.freeMb >= minFreeMb
      ? passing("engine disk", disk)
      : failing("engine disk", disk, `Free some space in ${info.folder}, on the engine's host.`),
  ];
}
