// Builds what is out of date in the desktop image. `--base` stops after the heavy part.
import { messageOf } from "../orchestrator/src/base/errors.ts";
import { readSettings } from "../orchestrator/src/base/settings/settings.ts";
import { prepare, prepareBase } from "../orchestrator/src/host/setup/prepare.ts";

try {
  const options = { ...readSettings(process.env), report: console.error };
  if (process.argv.includes("--base")) {
    await prepareBase(options);
  } else {
    // Not released: whoever asks for the image by hand wants the engine left running.
    const { engine, image, profile } = await prepare(options);
    console.log(JSON.stringify({ dockerHost: engine.host, image, profile }, null, 2));
  }
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
