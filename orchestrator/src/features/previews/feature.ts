import { type Actor, Port, previewApi, sockets } from "@deskhand/protocol";
import { LRUCache } from "lru-cache";
import type { Db } from "../../base/db/db.ts";
import { UserError } from "../../base/errors.ts";
import type { Transact } from "../../base/events/transact.ts";
import type { Identity } from "../../base/installation/home.ts";
import type { Log } from "../../base/log.ts";
import { bridge, closing } from "../../base/routes/bridge.ts";
import { type Caller, handle, handleSocket } from "../../base/routes/handler.ts";
import type { Settings } from "../../base/settings/settings.ts";
import type { Capacity } from "../../engine/capacity/capacity.ts";
import type { Links } from "../../engine/links/links.ts";
import type { Reach } from "../../engine/sandboxes/reach.ts";
import type { Gate } from "../../services/web/network/gate.ts";
import { withTask } from "../../work/aggregate/lock.ts";
import { markActive } from "../../work/aggregate/sandbox.ts";
import { record } from "../../work/audit/record.ts";
import type { Feature } from "../../work/feature.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { ENTRANCE, originOf, type Target } from "./address.ts";
import { createCookieMask } from "./cookie-mask.ts";
import { previewHost } from "./host.ts";
import { sourcesOf } from "./policy.ts";
import { createPorts } from "./ports.ts";
import { createVisits } from "./visits.ts";

interface Needs {
  db: Db;
  transact: Transact;
  log: Log;
  settings: Pick<Settings, "url" | "previewDomain">;
  identity: Pick<Identity, "token" | "installationId">;
  links: Links;
  reach: Reach;
  capacity: Capacity;
  gate: Pick<Gate, "policyOf">;
}

export function previews({ db, transact, log, settings, identity, links, reach, capacity, gate }: Needs): Feature {
  const domain = settings.previewDomain;
  const ours = { cookiePrefix: `deskhand_${identity.installationId}`, token: identity.token };
  const visits = createVisits();
  const ports = createPorts({ db, links, reach });
  const marked = new LRUCache<string, true>({ max: 5000, ttl: 10_000 });
  const recorded = new LRUCache<string, true>({ max: 5000, ttl: 3600_000 });

  /** Puts off an idle sandbox's sleep. */
  function used(taskId: string): void {
    if (marked.has(taskId)) return;
    marked.set(taskId, true);
    withTask(transact, taskId, markActive).catch(() => marked.delete(taskId));
  }

  /** Once an hour, since each reload and each forwarded connection comes here. */
  async function note(verb: "open" | "forward", { taskId, port }: Target, actor: Actor): Promise<void> {
    const key = JSON.stringify([verb, taskId, port, actor]);
    if (recorded.has(key)) return;
    const text = verb === "open" ? `Opened the preview of port ${port}.` : `Forwarded port ${port}.`;
    await transact((unit) => record(unit, `preview.${verb}`, text, { task: taskId }), actor);
    recorded.set(key, true);
  }

  function entrance(target: Target, path: string, { actor, ended }: Caller, host: string, from?: string): string {
    const direct = new URL(`http://${host}`);
    const base = domain !== "localhost" && settings.url ? new URL(settings.url) : direct;
    const origin = originOf(target, domain, base);
    // The guard has seen that `from` is ours.
    const code = visits.invite({ ...target, origin, home: new URL(from ?? base).origin, path, actor, ended });
    return `${origin}${ENTRANCE}?code=${code}`;
  }

  const list = handle(previewApi.list, async ({ params: { task: taskId }, signal, request, ...caller }) =>
    (await ports.list(taskId, signal)).map(({ port, program }) => {
      return { port, program, url: entrance({ taskId, port }, "/", caller, request.host) };
    }),
  );

  const open = handle(previewApi.open, async ({ params, body: { port, path }, request, ...caller }) => {
    const { id: taskId } = await findTask(db, params.task);
    return { url: entrance({ taskId, port }, path, caller, request.host, request.headers.origin) };
  });

  const forward = handleSocket(sockets.port, async (peer, params, _query, { actor }) => {
    const port = Port.safeParse(Number(params.port)).data;
    if (!port) throw new UserError("bad_port", "Give a port from 1 to 65535.");
    const target = { taskId: params.task, port };
    const release = capacity.hold(target.taskId);
    try {
      const line = await ports.lineTo(target, closing(peer), { wake: true });
      await note("forward", target, actor);
      const stream = line.dial(port);
      const mask = createCookieMask(ours.cookiePrefix);
      await bridge(peer, stream, (bytes) => {
        if (bytes.length === 0) stream.end();
        return mask(bytes);
      });
      used(target.taskId);
    } finally {
      release();
    }
  });

  return {
    routes: [list, open],
    sockets: [forward],
    hostNamed: previewHost({
      ...{ log, domain, ours, visits, ports, used },
      entered: (visit) => note("open", visit, visit.actor),
      async sourcesFor(taskId) {
        return sourcesOf(await gate.policyOf({ taskId, projectId: (await findTask(db, taskId)).projectId }));
      },
    }),
    close: visits.endAll,
  };
}
