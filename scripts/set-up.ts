// The rest of a fresh clone's set-up, once `main.js` has installed the npm packages in so many seconds.
import { messageOf } from "../orchestrator/src/base/errors.ts";
import { readSettings } from "../orchestrator/src/base/settings/settings.ts";
import { openRuntime } from "../orchestrator/src/host/setup/choose-runtime.ts";
import { build } from "./build.js";

try {
  // Not released: the script that goes on from here takes over the engine.
  await openRuntime(readSettings(process.env), { installSeconds: Number(process.argv[2]), build });
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
