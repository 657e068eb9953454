import { once } from "node:events";
import { type IncomingMessage, type RequestOptions, request } from "node:http";
import type { Socket } from "node:net";
import { text } from "node:stream/consumers";
import type { ProjectSettings } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import { onTestFinished } from "vitest";
import type { Db } from "../../../../base/db/db.ts";
import type { Destination } from "../../../../base/egress/address.ts";
import { type Network, systemNetwork } from "../../../../base/egress/network.ts";
import type { ProxySettings } from "../../../../base/egress/proxy.ts";
import { createLog } from "../../../../base/log.ts";
import { createDecisions } from "../../../../features/network/decisions.ts";
import { viewOf } from "../../../../features/projects/editing/view.ts";
import { findProject } from "../../../../work/projects/queries.ts";
import { projects } from "../../../../work/projects/tables.ts";
import { createRig } from "../../../../work/tasks/testing/rig.ts";
import { pageOf } from "../../../../work/threads/pages.ts";
import { startGate } from "../../network/gate.ts";
import { pendingOf } from "../../network/queries.ts";
import { createTally } from "../../network/tally.ts";
import { listHosts } from "../../network/view.ts";
import { noProxy, recordNotices, serve, serveGateway } from "../../testing/world.ts";
import { createWebGateway } from "../gateway.ts";
import { withStopWaiting } from "../stop-waiting.ts";

export const PUBLIC = "93.184.216.34";

export interface Setup extends Partial<ProjectSettings> {
  privateHosts?: string[];
  registries?: Destination[];
  proxy?: Partial<ProxySettings>;
  names?: Record<string, string[]>;
  holdMs?: number;
  /** The loopback port of another server to reach in place of the site. */
  farPort?: number;
}

/** A task and its web gateway. Whatever address the gateway dials, it gets one site on loopback. */
export async function startSandbox(db: Db, setup: Setup) {
  const { privateHosts = [], registries = [], proxy, names = {}, holdMs, farPort, ...chosen } = setup;
  const site = await serve(async (asked, response) =>
    response.end(`${asked.method} ${asked.url} ${await text(asked).catch(() => "")}`),
  );
  const resolved: string[] = [];
  const dialled: string[] = [];
  const network: Network = {
    async resolve(host) {
      resolved.push(host);
      if (names[host]?.length === 0) throw Object.assign(new Error("No such name"), { code: "ENOTFOUND" });
      return names[host] ?? [PUBLIC];
    },
    dial(addresses, port, signal) {
      dialled.push(`${addresses.join("|")}:${port}`);
      return systemNetwork.dial(["127.0.0.1"], farPort ?? site.port, signal);
    },
  };
  const rig = createRig(db);
  const projectId = await rig.addProject(chosen);
  const { reporter, notices } = recordNotices();
  const settings = { privateHosts, proxy: { ...noProxy, ...proxy } };
  const common = { ...rig, log: createLog("silent"), settings, registries: { destinations: async () => registries } };
  const gate = await startGate({ ...common, holdMs });
  const tally = createTally(common);
  onTestFinished(async () => {
    gate.close();
    await tally.close();
    await db.delete(projects).where(eq(projects.id, projectId));
  });
  const gateway = withStopWaiting(createWebGateway({ ...common, gate, tally, reporter, network }), gate);

  async function changeSettings(change: Partial<ProjectSettings> = {}) {
    const settings = { ...(await findProject(db, projectId)).settings, ...change };
    await db.update(projects).set({ settings }).where(eq(projects.id, projectId));
    rig.bus.publish({ type: "changed", topic: "projects", id: projectId });
    return viewOf(await findProject(db, projectId), []);
  }
  const decisions = createDecisions({ db, gate, projects: { update: (_, { settings }) => changeSettings(settings) } });

  async function addTask() {
    const { id: taskId } = await rig.add(projectId, { skipPlan: true });
    await rig.playTurn(taskId, false);
    const caller = { taskId, projectId, epoch: 0 };
    const { port } = await serveGateway(gateway, caller);
    const send = (options: RequestOptions) => request({ host: "127.0.0.1", port, agent: false, ...options });
    return {
      caller,
      send,
      async ask(path: string, options: RequestOptions = {}, body = "") {
        const [answer] = (await once(send({ path, ...options }).end(body), "response")) as [IncomingMessage];
        return { status: answer.statusCode, body: await text(answer) };
      },
      async tunnel(path: string) {
        const asking = send({ method: "CONNECT", path }).end();
        const [answer, socket, head] = (await once(asking, "connect")) as [IncomingMessage, Socket, Buffer];
        socket.on("error", () => {}).unshift(head);
        return { status: answer.statusCode, reason: answer.statusMessage, socket };
      },
      decide: (decision: "task" | "project" | "deny", ...hosts: string[]) => decisions.decide(taskId, hosts, decision),
      revoke: (host: string) => decisions.revoke(taskId, host),
      pending: async () => (await pendingOf(db, taskId)).map(({ host, held }) => (held ? host : `${host} (given up)`)),
      thread: async () => (await pageOf(db, taskId, { after: 1, limit: 100 })).entries,
      show: () => rig.views.show(taskId),
      async hosts() {
        await tally.flush(taskId);
        return listHosts(db, taskId, await gate.policyOf(caller));
      },
    };
  }

  return {
    ...(await addTask()),
    addTask,
    changeSettings,
    rig,
    common,
    gate,
    tally,
    network,
    site,
    resolved,
    dialled,
    notices,
  };
}
