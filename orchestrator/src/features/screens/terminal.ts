import { sockets } from "@deskhand/protocol";
import type { Transact } from "../../base/events/transact.ts";
import { bridge, closing } from "../../base/routes/bridge.ts";
import { handleSocket, type SocketHandler } from "../../base/routes/handler.ts";
import type { Capacity } from "../../engine/capacity/capacity.ts";
import type { Reach } from "../../engine/sandboxes/reach.ts";
import { record } from "../../work/audit/record.ts";
import { personOf } from "../../work/people/allowed.ts";

/** A terminal in use keeps its sandbox awake, and a forgotten one does not. */
const IN_USE_MS = 10 * 60_000;

export function terminalSocket(transact: Transact, reach: Reach, capacity: Capacity): SocketHandler {
  return handleSocket(sockets.terminal, async (peer, { task }, _query, { actor, subject }) => {
    const link = await reach(task, closing(peer));
    await transact((unit) => record(unit, "terminal.open", "Opened the terminal.", { task }), actor);
    let unhold: (() => void) | undefined;
    function letGo(): void {
      unhold?.();
      unhold = undefined;
    }
    const unused = setTimeout(letGo, IN_USE_MS);
    await bridge(peer, link.stream("terminal", { person: personOf(subject).id }), (bytes) => {
      unhold ??= capacity.hold(task);
      unused.refresh();
      link.favourScreen();
      return bytes;
    });
    clearTimeout(unused);
    letGo();
  });
}
