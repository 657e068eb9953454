// Builds what is out of date in the desktop image.
import { messageOf } from "../orchestrator/src/base/errors.ts";
import { readSettings } from "../orchestrator/src/base/settings/settings.ts";
import { watchSteps } from "../orchestrator/src/host/progress/watch.js";
import { prepare } from "../orchestrator/src/host/setup/prepare.ts";

try {
  // Not released: whoever asks for the image by hand wants the engine left running.
  const { engine, image, profile } = await watchSteps(["engine", "image", "probe"], (steps) =>
    prepare({ ...readSettings(process.env), steps }),
  );
  console.log(JSON.stringify({ dockerHost: engine.host, image, profile }, null, 2));
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
