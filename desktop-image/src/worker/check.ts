import type { ServerHttp2Stream } from "node:http2";
import { CheckRequest } from "@deskhand/protocol/link";
import { RUNTIME } from "../shared/places.ts";
import { serveReporting } from "./environments/reporting.ts";
import { runScript } from "./environments/script.ts";
import type { Ground } from "./ground.ts";
import { notingExports } from "./startup/script.ts";

/** As `terminal/startup` does, so that a check has what the script exported, such as a virtual environment. */
const passingExports = (interpreter: string[]) => [
  ...["/bin/bash", "-c", `unset BASH_ENV; export -p > ${RUNTIME}/exports.before; exec "$@"`, "prepare"],
  ...notingExports(interpreter),
];

/** Runs a project's script, or one of its checks, in a sandbox that has had `ground` and has no task. */
export function serveCheck(stream: ServerHttp2Stream, ground: Promise<Ground> | undefined): Promise<void> {
  return serveReporting(stream, async (request, line) => {
    const { kind, script } = CheckRequest.parse(request);
    if (!ground) throw new Error("This sandbox has not been readied for checks.");
    const { directory, equip } = await ground;
    // Test runners then neither watch for changes nor write new snapshots.
    const run = { ...line, directory, environment: { CI: "true", ...(await equip(line.log)) } };
    if (kind !== "check") return runScript({ ...run, script, standsIn: kind === "startup", through: passingExports });
    const stopsAtFailure = script.trim().includes("\n") && !script.startsWith("#!");
    await runScript({ ...run, script: stopsAtFailure ? `set -e; ${script}` : script, standsIn: false, name: "check" });
  });
}
