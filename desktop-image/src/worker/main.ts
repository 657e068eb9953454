import { homedir } from "node:os";
import { logFailure } from "../shared/failures.ts";
import { WORKER_SOCKET } from "../shared/places.ts";
import { dial } from "../shared/streams.ts";
import { poll } from "../shared/waiting.ts";
import { startDesktop } from "./desktop/desktop.ts";

// A fault in one feature should not take the agent's turn down with it.
process.on("unhandledRejection", logFailure("Unexpected failure"));

const desktop = startDesktop(homedir());
const connecting = poll(() => dial(WORKER_SOCKET), { everyMs: 10, forMs: 60_000 });
// Parsing the rest would hold up the start of the windows.
await desktop.display.up();
const [socket, { serveKeeper }] = await Promise.all([connecting, import("./server.ts")]);
if (!socket) throw new Error("The keeper did not start.");
serveKeeper(socket, desktop, homedir());
