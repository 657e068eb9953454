import { onTestFinished } from "vitest";
import { type Behaviour, type StandIn, serveStandIn } from "./service.ts";

/** A provider on loopback that lasts for one unit test. */
export async function standIn(behaviour: Behaviour): Promise<StandIn> {
  const service = await serveStandIn(behaviour);
  onTestFinished(service.close);
  return service;
}
