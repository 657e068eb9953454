import type { Duplex } from "node:stream";
import { type CheckRequest, readLines, SetupReport, type SetupRequest } from "@deskhand/protocol/link";
import type { Link } from "../../work/sandboxes/link.ts";
import type { LiveLog } from "./live-log.ts";

/** Has a sandbox run a script, logs its output, and returns how it ended. */
export async function followScript(
  stream: Duplex,
  request: SetupRequest | CheckRequest,
  log: Pick<LiveLog, "write">,
): Promise<Extract<SetupReport, { type: "ended" }>> {
  stream.write(`${JSON.stringify(request)}\n`);
  for await (const line of readLines(stream)) {
    const report = SetupReport.parse(JSON.parse(line));
    if (report.type === "ended") return report;
    log.write(report.text);
  }
  throw new Error("The sandbox did not say how the script ended");
}

export async function isAlive(link: Link): Promise<boolean> {
  return link.call("heartbeat", {}).then(
    () => true,
    () => false,
  );
}
