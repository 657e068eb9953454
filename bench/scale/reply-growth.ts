import { randomBytes } from "node:crypto";
import { EventEmitter, on, once } from "node:events";
import { createServer } from "node:http2";
import { join } from "node:path";
import { pathOf, projectApi, type ServerEvent, sockets, taskApi, threadApi } from "@deskhand/protocol";
import pg from "pg";
import { WebSocket } from "ws";
import { type Benchmark, compare } from "../results.ts";
import { playDesk, type Turn } from "./desk.ts";
import { type Orchestrator, startOrchestrator } from "./orchestrator.ts";

/** A tenth of a second's text, at 100 tokens a second. */
const PIECE_BYTES = 40;
const ROUNDS = 3;
const PATIENCE_MS = 600_000;

interface Cost {
  page: number;
  WAL: number;
}

/** In kB, from a reply's first piece to the end of its turn. */
async function costOf(server: Orchestrator, pool: pg.Pool, task: string, turn: Turn, bytes: number): Promise<Cost> {
  const headers = { authorization: `Bearer ${server.token}` };
  const socket = new WebSocket(server.url.replace("http", "ws") + pathOf(sockets.events, {}), { headers });
  const messages = on(socket, "message", { signal: AbortSignal.timeout(PATIENCE_MS) });
  let received = 0;
  async function until(isAwaited: (event: ServerEvent) => boolean): Promise<void> {
    for (;;) {
      const [message]: [Buffer] = (await messages.next()).value;
      received += message.length;
      if (isAwaited(JSON.parse(message.toString()))) return;
    }
  }
  async function walBytes(): Promise<number> {
    return Number((await pool.query("select pg_current_wal_insert_lsn() - '0/0' as bytes")).rows[0].bytes);
  }

  await once(socket, "open");
  socket.send(JSON.stringify({ type: "follow", taskIds: [task], deltas: true }));
  await until(({ type }) => type === "following");
  const before = await walBytes();
  // Random, so that Postgres cannot compress one reply more than another.
  const reply = randomBytes(bytes / 2).toString("hex");
  for (let at = 0; at < bytes; at += PIECE_BYTES) {
    turn.tell({ type: "text", key: "reply", kind: "reply", delta: reply.slice(at, at + PIECE_BYTES) });
    // One at a time, so that none is stored or sent together with another.
    await until((event) => event.type === "delta" || (event.type === "entry" && event.entry.kind === "reply"));
  }
  turn.tell({ type: "turn_ended", promptId: turn.promptId, outcome: "interrupted", reason: null, changed: false });
  await until((event) => event.type === "task" && event.task.id === task && !event.task.working);
  const cost = { page: received / 1000, WAL: ((await walBytes()) - before) / 1000 };
  socket.terminate();
  const { entries } = await server.api.call(threadApi.page, { task, query: {} });
  if (!entries.some(({ text }) => text === reply)) throw new Error("The thread does not hold the reply");
  return cost;
}

/** A streamed reply of 100 kB against one of 10 kB. */
export const replyGrowth: Benchmark = {
  names: ["reply-growth"],
  async run({ say }) {
    const server = await startOrchestrator();
    const pool = new pg.Pool(server.database);
    const turns = new EventEmitter();
    const desks = createServer().on("session", (session) => playDesk(session, (turn) => turns.emit("turn", turn)));
    desks.listen(join(server.folder, "desks.sock"));
    try {
      const body = { name: "shop", settings: { provider: "scripted" } };
      const { id: project } = await server.api.call(projectApi.create, { body });
      async function stream(bytes: number): Promise<Cost> {
        const [[turn], task] = await Promise.all([
          once(turns, "turn", { signal: AbortSignal.timeout(PATIENCE_MS) }),
          server.api.call(taskApi.create, { project, body: { prompt: "Mend the totals" } }),
        ]);
        return costOf(server, pool, task.id, turn, bytes);
      }

      say(`reply-growth: ${ROUNDS} rounds`);
      const rounds: { short: Cost; long: Cost }[] = [];
      while (rounds.length < ROUNDS) rounds.push({ short: await stream(10_000), long: await stream(100_000) });
      return (["page", "WAL"] as const).map((figure) => {
        const samples = (side: "short" | "long") => rounds.map((round) => round[side][figure]);
        return compare(`reply-growth: ${figure}`, "kB", samples("long"), samples("short"), "at most 12");
      });
    } finally {
      await pool.end();
      await server.stop();
      desks.close();
    }
  },
};
