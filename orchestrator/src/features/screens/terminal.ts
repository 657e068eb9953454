import { sockets, TerminalRequest } from "@deskhand/protocol";
import type { Transact } from "../../base/events/transact.ts";
import { bridge, closing } from "../../base/routes/bridge.ts";
import { handleSocket, type SocketHandler } from "../../base/routes/handler.ts";
import type { Capacity } from "../../engine/capacity/capacity.ts";
import type { Reach } from "../../engine/sandboxes/reach.ts";
import { record } from "../../work/audit/record.ts";
import { personOf } from "../../work/people/allowed.ts";
import { noteSteering } from "../../work/tasks/steering.ts";

/** A terminal in use keeps its sandbox awake, and a forgotten one does not. */
const IN_USE_MS = 10 * 60_000;

/** True for one whole request that types nothing. Any other message may hold input, or part of some. */
export function onlyLooks(message: Buffer): boolean {
  const text = message.toString();
  try {
    return /^[^\n]*\n$/.test(text) && TerminalRequest.parse(JSON.parse(text)).type !== "input";
  } catch {
    return false;
  }
}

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
    const stream = link.stream("terminal", { person: personOf(subject).id });
    let typed = false;
    await bridge(peer, stream, (bytes) => {
      if (!typed && !onlyLooks(bytes)) {
        typed = true;
        // No key reaches the shell until it is known whose hand was in the task.
        stream.cork();
        transact((unit) => noteSteering(unit, task), actor).then(
          () => stream.uncork(),
          () => stream.destroy(),
        );
      }
      unhold ??= capacity.hold(task);
      unused.refresh();
      link.favourScreen();
      return bytes;
    });
    clearTimeout(unused);
    letGo();
  });
}
