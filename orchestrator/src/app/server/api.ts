import type { IncomingMessage } from "node:http";
import { startAccess } from "../../api/access/access.ts";
import type { Sessions } from "../../api/access/sessions.ts";
import { viewRoutes, viewSocket } from "../../api/access/viewer.ts";
import { auditRoutes } from "../../api/audit/routes.ts";
import { eventSocket } from "../../api/events/socket.ts";
import type { Front } from "../../api/http/listener.ts";
import { createHttp } from "../../api/http/server.ts";
import { createSockets } from "../../api/http/sockets.ts";
import { createHealth } from "../../api/installation/health.ts";
import { installationRoutes } from "../../api/installation/routes.ts";
import { mcpRoutes } from "../../api/mcp/routes.ts";
import { createMetrics } from "../../api/metrics/metrics.ts";
import { people } from "../../api/people/feature.ts";
import { signOn } from "../../api/sign-on/feature.ts";
import { boardRoutes } from "../../api/tasks/columns.ts";
import { execSocket } from "../../api/tasks/exec-socket.ts";
import { taskRoutes } from "../../api/tasks/routes.ts";
import type { Presence } from "../../features/assignments/presence.ts";
import { fileLocators } from "../../services/files/access.ts";
import { createPlacer } from "../../work/tasks/placer.ts";
import { promptRoutes } from "../../work/turns/templates.ts";
import type { Engine } from "./engine.ts";
import type { Ground } from "./ground.ts";
import type { Services } from "./services.ts";

/** Adds the routes and sockets that belong to no feature, and serves those of every part. */
export async function startApi(
  all: Ground & Services & Engine & { version: string; presence: Presence },
): Promise<Front & { sessions: Sessions }> {
  const { add, parts, db, bus, transact, views, reach, capacity, runtime, version, maxAwake } = all;
  const projectsOfTasks = createPlacer(db);
  const access = add(await startAccess({ ...all, projectsOfTasks }));
  const { guard, sessions } = access;
  add(people({ ...all, ...access }));
  add(signOn({ ...all, ...access }));
  add({
    routes: [
      ...viewRoutes(views),
      ...auditRoutes(db),
      ...installationRoutes(db, bus, all.author, { version, maxAwake, profile: runtime.profile }),
      ...promptRoutes(),
      ...taskRoutes(all),
      ...boardRoutes(db, views),
      ...mcpRoutes(all),
    ],
    locators: fileLocators(db),
    sockets: [
      eventSocket(projectsOfTasks, bus, views, all.presence),
      viewSocket(bus, views),
      execSocket(transact, reach, capacity),
    ],
  });
  const metrics = createMetrics(all);
  const socketHandlers = parts.flatMap((part) => part.sockets ?? []);
  const sockets = createSockets(socketHandlers, { ...all, guard, metrics });
  add({ close: sockets.close });
  const request = await createHttp({
    ...{ ...all, guard, sessions, metrics },
    handlers: parts.flatMap((part) => part.routes ?? []),
    sockets: socketHandlers.map(({ socket }) => socket),
    home: all.settings.home,
    previewDomain: all.settings.previewDomain,
    health: createHealth(db, runtime, all.drain, all.settings.home),
  });
  const own: Front = { request, upgrade: sockets.upgrade };
  const others = parts.flatMap((part) => part.hostNamed ?? []);
  const hostFor = ({ headers }: IncomingMessage) => others.map((named) => named(headers.host)).find(Boolean) ?? own;
  return {
    sessions,
    request: (asked, response) => hostFor(asked).request(asked, response),
    upgrade: (asked, socket, head) => hostFor(asked).upgrade(asked, socket, head),
  };
}
