import { existsSync } from "node:fs";
import { installPackages, missingPackages } from "../orchestrator/src/host/programs/system-packages.ts";
import { attempt, typescript } from "./run.js";
import { onTestBed } from "./test-bed.ts";

/** The stream's baseline is Debian's noVNC with websockify. */
const missing = existsSync("/usr/share/novnc")
  ? missingPackages({ websockify: "websockify" })
  : ["novnc", "websockify"];

await onTestBed(async () => {
  await installPackages(missing, console.error);
  return attempt(typescript("bench/main.ts", ...process.argv.slice(2)));
});
