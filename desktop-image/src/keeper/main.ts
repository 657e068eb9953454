import { chmodSync, renameSync, writeFileSync } from "node:fs";
import type { ClientHttp2Stream } from "node:http2";
import { createServer } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type Assignment,
  type Groundwork,
  lineBatches,
  type OutwardService,
  outwardPorts,
} from "@deskhand/protocol/link";
import { logFailure } from "../shared/failures.ts";
import {
  APT_MIRRORS,
  EVENTS_STREAM,
  LINK_SOCKET,
  type LinkState,
  SCREEN_SOCKET,
  WORKER_SOCKET,
} from "../shared/places.ts";
import { openJournal } from "./journal.ts";
import { createLinkServer } from "./link.ts";
import { createOutward } from "./outward.ts";
import { createScriptRunner } from "./scripts.ts";
import { acceptWorker } from "./worker.ts";

// The link's socket must be private from the instant that it exists.
process.umask(0o077);

let attempt: number | null = null;
let certificates: string | undefined;
const journal = openJournal(join(homedir(), "journal"));
const worker = acceptWorker(WORKER_SOCKET);
const events = worker.then((session) => session.request({ ":method": "POST", ":path": EVENTS_STREAM }));
const outward = createOutward(async (up) => (await events).write(`${JSON.stringify({ up } satisfies LinkState)}\n`));

function onAssignment(given: Assignment | Groundwork): void {
  const { registries } = given;
  certificates = registries.certificates;
  const draft = `${APT_MIRRORS}.new`;
  writeFileSync(
    draft,
    JSON.stringify({ mirror: registries.apt, securityMirror: registries.aptSecurity, certificates }),
  );
  chmodSync(draft, 0o644);
  renameSync(draft, APT_MIRRORS);
  if ("attempt" in given) attempt = given.attempt;
}

async function record(source: ClientHttp2Stream): Promise<void> {
  for await (const lines of lineBatches(source)) {
    const batch = lines.map((line): unknown => JSON.parse(line));
    // With a full disk the events wait here, and the link stays up so that someone can make room.
    while (await journal.append(attempt ?? 0, batch).then(() => false, failedToWrite)) await sleep(2000);
  }
}

function failedToWrite(error: unknown): true {
  logFailure("The journal could not be written")(error);
  return true;
}

for (const [service, port] of Object.entries(outwardPorts) as [OutwardService, number][]) {
  createServer({ allowHalfOpen: true, noDelay: true }, (socket) => outward.hold(service, socket)).listen(
    port,
    "127.0.0.1",
  );
}
createLinkServer({
  journal,
  outward,
  worker,
  screenSocket: SCREEN_SOCKET,
  runScript: createScriptRunner(() => certificates),
  attempt: () => attempt,
  onAssignment,
}).listen(LINK_SOCKET);

(await worker).on("error", logFailure("The connection to the worker broke"));
await record(await events).catch(logFailure("The worker's events stopped"));
// If the worker has died, its own exit should be the one that names the cause.
await sleep(1000);
process.exit(1);
