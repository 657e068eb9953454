import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect, constants, createServer as createHttp2Server } from "node:http2";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import type { ProjectSettings } from "@deskhand/protocol";
import { afterAll, onTestFinished } from "vitest";
import { createDb } from "../../../base/db/db.ts";
import { createBus } from "../../../base/events/bus.ts";
import { createTransact } from "../../../base/events/transact.ts";
import { newId } from "../../../base/ids.ts";
import { createLog } from "../../../base/log.ts";
import type { Caller, OutwardHandler } from "../../../base/outward.ts";
import { createVault } from "../../../base/vault.ts";
import { createOutwardServers } from "../../../engine/links/outward-streams.ts";
import { createTestDatabase } from "../../../host/postgres/testing/database.ts";
import { projects } from "../../../work/projects/tables.ts";
import { type TaskRow, tasks } from "../../../work/tasks/tables.ts";
import type { Reporter } from "../../../work/threads/reporter.ts";
import { type Loopback, serveLoopback } from "./loopback.ts";

export const noProxy = { http: undefined, https: undefined, none: undefined };

/** A loopback server that lasts for one test. */
export async function serve(answer: Parameters<typeof serveLoopback>[0]): Promise<Loopback> {
  const loopback = await serveLoopback(answer);
  onTestFinished(loopback.close);
  return loopback;
}

/** A gateway as one sandbox sees it: a loopback port whose connections arrive as HTTP/2 streams, as on a link. */
export async function serveGateway<Who>(
  gateway: OutwardHandler<Who>,
  caller: Who,
): Promise<{ port: number; url: string }> {
  const servers = createOutwardServers(
    { model: gateway, web: gateway, git: gateway, store: gateway },
    createLog("silent"),
  );
  const sockets: Socket[] = [];
  const desk = createHttp2Server().on("stream", (stream, headers) => {
    const socket = sockets[Number(headers[":path"]?.slice(1))];
    stream.on("error", () => {}).respond();
    stream.once("close", () => socket?.resume().destroySoon());
    socket?.on("error", () => {}).once("close", () => stream.close(constants.NGHTTP2_CANCEL));
    socket?.pipe(stream).pipe(socket);
  });
  const link = connect(`http://127.0.0.1:${await listen(desk)}`);
  const outward = createServer((socket) => {
    const stream = link.request({ ":method": "POST", ":path": `/${sockets.push(socket) - 1}` });
    servers(
      "web",
      caller,
      stream.on("error", () => {}),
    );
  });
  onTestFinished(() => {
    link.destroy();
    for (const socket of sockets) socket.destroy();
    for (const server of [desk, outward]) server.close();
  });
  const port = await listen(outward);
  return { port, url: `http://127.0.0.1:${port}` };
}

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

/** Keeps notices as a thread would: one for each key. */
export function recordNotices(): { reporter: Pick<Reporter, "notice" | "restate">; notices: string[] } {
  const notices: string[] = [];
  const keys: string[] = [];
  const restate: Reporter["restate"] = async (_taskId, level, text, key) => {
    if (!keys.includes(key)) keys.push(key);
    notices[keys.indexOf(key)] = `${level}: ${text}`;
  };
  const notice: Reporter["notice"] = async (taskId, level, text, key = newId()) => {
    if (!keys.includes(key)) await restate(taskId, level, text, key);
  };
  return { reporter: { notice, restate }, notices };
}

/** A real database for one test file. */
export async function createWorld() {
  const { pool, close } = await createTestDatabase();
  afterAll(close);
  const db = createDb(pool);
  const bus = createBus();
  return {
    db,
    bus,
    transact: createTransact(db, bus),
    vault: createVault(randomBytes(32)),
    log: createLog("silent"),
    async addTask(settings: Partial<ProjectSettings>, model: TaskRow["model"] = null): Promise<Caller> {
      const [projectId, taskId] = [newId(), newId()];
      await db.insert(projects).values({ id: projectId, name: projectId, settings });
      await db.insert(tasks).values({ id: taskId, projectId, number: 1, title: "Task", skipPlan: true, model });
      return { taskId, projectId, epoch: 1 };
    },
  };
}
