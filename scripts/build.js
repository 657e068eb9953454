import { quietly } from "./run.js";

/** @param {import("../orchestrator/src/host/progress/steps.js").StepReport} report */
export function build(report) {
  return quietly(report, "Building Deskhand", ["turbo", "run", "build", "--log-prefix=none"]);
}
