import { type Startup, sockets, startupApi } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import { conflict } from "../../base/errors.ts";
import { bridge, closing } from "../../base/routes/bridge.ts";
import { type Handler, handle, handleSocket, type SocketHandler } from "../../base/routes/handler.ts";
import type { Capacity } from "../../engine/capacity/capacity.ts";
import type { Reach } from "../../engine/sandboxes/reach.ts";
import { markActive } from "../../work/sandboxes/store.ts";
import { findTask } from "../../work/tasks/queries.ts";

export function sandboxRoutes(db: Db, reach: Reach, startup: { show(project: string): Promise<Startup> }): Handler[] {
  return [
    handle(startupApi.rerun, async ({ params, signal }) => {
      const { script, source } = await startup.show((await findTask(db, params.task)).projectId);
      if (source === "none") throw conflict("no_startup", "The project has no startup script.");
      await (await reach(params.task, signal)).call("runStartup", { script });
      return { ok: true as const };
    }),
  ];
}

export function execSocket(db: Db, reach: Reach, capacity: Capacity): SocketHandler {
  return handleSocket(sockets.exec, async (peer, { task }, _query, { audit }) => {
    const release = capacity.hold(task);
    try {
      const link = await reach(task, closing(peer), { wake: true });
      await audit("terminal.exec", "Ran a command in the sandbox.", { task });
      await bridge(peer, link.stream("exec"));
      await markActive(db, task);
    } finally {
      release();
    }
  });
}
