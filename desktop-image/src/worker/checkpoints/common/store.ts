import { createHash } from "node:crypto";
import { once } from "node:events";
import { Agent, type ClientRequest, type OutgoingHttpHeaders } from "node:http";
import { buffer } from "node:stream/consumers";
import {
  CHECKPOINT_INCOMPLETE,
  CHUNK_BYTES,
  type CheckpointFrame,
  checkpointPaths,
  encodeCheckpointFrame,
  Lacking,
  Manifest,
  type TurnEdge,
} from "@deskhand/protocol/link";
import pRetry from "p-retry";
import { ignore } from "../../../shared/failures.ts";
import { begin } from "../../link/ask.ts";
import { hasCode } from "./paths.ts";

/** The store on the server, as the sandbox reaches it. */
export interface Store {
  latest(): Promise<Manifest | null>;
  chunk(hash: string): Promise<Buffer>;
  /** Connects only once there is something to send. `known` are the chunks that the store has. */
  upload(known: ReadonlySet<string>): Upload;
  /** Has the server keep the checkpoint that `save` leaves. `save` is handed a promise that the server has heard of this. */
  keep(edge: TurnEdge, promptId: string, save: (heard: Promise<unknown>) => Promise<unknown>): Promise<void>;
}

export interface Upload {
  has(hash: string): boolean;
  /** Sends a chunk, unless the store has it, and returns its hash. */
  add(chunk: Buffer): Promise<string>;
  /** Resolves when the checkpoint is durable. */
  commit(manifest: string): Promise<void>;
  abort(): void;
}

export class Incomplete extends Error {
  constructor(readonly lacking: Lacking) {
    super("The server lacks part of what the checkpoint builds on.");
  }
}

/** A kept connection can be closed by the other side just as it is used again. */
export const isDropped = (error: unknown): boolean => hasCode(error, "ECONNRESET", "EPIPE");

const SILENCE_MS = 10 * 60_000;
const hashOf = (data: Buffer): string => createHash("sha256").update(data).digest("hex");

/** For a look at what would be saved. */
export const NOWHERE: Upload = {
  has: () => true,
  add: async (chunk) => hashOf(chunk),
  commit: async () => {},
  abort: () => {},
};

export function createStore(url: string): Store {
  const agent = new Agent({ keepAlive: true });

  function open(
    method: string,
    path: string,
    headers?: OutgoingHttpHeaders,
  ): { outgoing: ClientRequest; reply: Promise<Buffer | null> } {
    const { outgoing, response } = begin(url + path, { method, headers, agent, timeout: SILENCE_MS });
    const reply = response.then(async (answer) => interpret(answer.statusCode, await buffer(answer)));
    reply.catch(() => {});
    return { outgoing, reply };
  }

  function get(path: string): Promise<Buffer | null> {
    const attempt = () => {
      const { outgoing, reply } = open("GET", path);
      outgoing.end();
      return reply;
    };
    return pRetry(attempt, { retries: 3, minTimeout: 0, shouldRetry: ({ error }) => isDropped(error) });
  }

  return {
    async latest() {
      const body = await get(checkpointPaths.latest);
      return body && Manifest.parse(JSON.parse(body.toString()));
    },

    async chunk(hash) {
      const body = await get(checkpointPaths.chunks + hash);
      if (body === null || hashOf(body) !== hash) throw new Error("The checkpoint is damaged on the server's disk.");
      return body;
    },

    async keep(edge, promptId, save) {
      const path = `${checkpointPaths.turns}${edge}/${promptId}`;
      const { outgoing, reply } = open("POST", path, { expect: "100-continue" });
      try {
        await save(once(outgoing, "continue").catch(ignore));
      } catch (error) {
        outgoing.destroy();
        throw error;
      }
      outgoing.end();
      await reply;
    },

    upload(known) {
      const sent = new Set<string>();
      const has = (hash: string) => known.has(hash) || sent.has(hash);
      let call: ReturnType<typeof open> | undefined;

      async function send(frame: CheckpointFrame): Promise<void> {
        call ??= open("PUT", checkpointPaths.latest);
        const { outgoing, reply } = call;
        if (outgoing.write(encodeCheckpointFrame(frame))) return;
        // An empty write's callback comes once all before it is flushed. An early reply is a refusal.
        await Promise.race([new Promise((resolve) => outgoing.write("", resolve)), reply]);
      }

      return {
        has,
        async add(data) {
          const hash = hashOf(data);
          if (has(hash)) return hash;
          sent.add(hash);
          await send({ kind: "chunk", data });
          return hash;
        },
        async commit(manifest) {
          const data = Buffer.from(manifest);
          for (let at = 0; at < data.length; at += CHUNK_BYTES) {
            await send({ kind: "manifest", data: data.subarray(at, at + CHUNK_BYTES) });
          }
          call?.outgoing.end();
          await call?.reply;
        },
        abort: () => call?.outgoing.destroy(),
      };
    },
  };
}

function interpret(status: number | undefined, body: Buffer): Buffer | null {
  if (status === 200) return body;
  if (status === 204) return null;
  if (status === CHECKPOINT_INCOMPLETE) throw new Incomplete(Lacking.parse(JSON.parse(body.toString())));
  throw new Error(reasonIn(body.toString()) || `The server answered ${status}.`);
}

function reasonIn(body: string): string {
  try {
    const failure = JSON.parse(body);
    return String(failure.error?.message ?? failure.message ?? body);
  } catch {
    return body.trim();
  }
}
