import { sockets } from "@deskhand/protocol";
import type { Transact } from "../../base/events/transact.ts";
import { bridge, closing } from "../../base/routes/bridge.ts";
import { handleSocket, type SocketHandler } from "../../base/routes/handler.ts";
import type { Capacity } from "../../engine/capacity/capacity.ts";
import type { Reach } from "../../engine/sandboxes/reach.ts";
import { withTask } from "../../work/aggregate/lock.ts";
import { markActive } from "../../work/aggregate/sandbox.ts";
import { record } from "../../work/audit/record.ts";

export function execSocket(transact: Transact, reach: Reach, capacity: Capacity): SocketHandler {
  return handleSocket(sockets.exec, async (peer, { task }, _query, { actor }) => {
    const release = capacity.hold(task);
    try {
      const link = await reach(task, closing(peer), { wake: true });
      await transact((unit) => record(unit, "terminal.exec", "Ran a command in the sandbox.", { task }), actor);
      await bridge(peer, link.stream("exec"));
      await withTask(transact, task, markActive);
    } finally {
      release();
    }
  });
}
