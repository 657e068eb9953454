import type { IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { fileRequests } from "@deskhand/protocol/link";
import { begin, unlessRefused } from "../link/ask.ts";

type Name = keyof typeof fileRequests;
type Query = Record<string, string | number | boolean | undefined>;
interface Body {
  size: number;
  bytes: AsyncIterable<Buffer> | Iterable<Buffer>;
}

/** Stored files on the server, as the sandbox reaches them. A refusal throws the server's own words. */
export interface FileStore {
  open(name: Name, query: Query, body?: Body): Promise<IncomingMessage>;
  ask<Reply>(name: Name, query: Query, body?: Body): Promise<Reply>;
}

const SILENCE_MS = 10 * 60_000;

export function createFileStore(url: string): FileStore {
  function open(name: Name, query: Query, { size, bytes }: Body = { size: 0, bytes: [] }): Promise<IncomingMessage> {
    const pairs = Object.entries(query).flatMap(([key, value]) => (value === undefined ? [] : [[key, `${value}`]]));
    const address = `${url}${fileRequests[name]}?${new URLSearchParams(Object.fromEntries(pairs))}`;
    // Not kept for reuse, but asked to stay open, or a refusal could be lost to the close while bytes are still sent.
    const headers = { "content-length": size, connection: "keep-alive" };
    const { outgoing, response } = begin(address, { method: "POST", headers, agent: false, timeout: SILENCE_MS });

    return new Promise((resolve, reject) => {
      response.then(unlessRefused).then(resolve, (error) => {
        reject(error);
        outgoing.destroy();
      });
      pipeline(bytes, outgoing).catch(reject);
    });
  }
  return { open, ask: async <Reply>(...asked: Parameters<typeof open>) => (await json(await open(...asked))) as Reply };
}
