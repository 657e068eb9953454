import { createReadStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { readAll } from "@deskhand/protocol/link";
import { LRUCache } from "lru-cache";
import * as z from "zod";
import { UserError } from "../../../base/errors.ts";
import type { Context } from "../context/context.ts";
import { type Exchange, tooLarge } from "../serving/exchange.ts";
import type { Source } from "../serving/submodules.ts";
import { arrange, LFS_JSON, type Transfer } from "./client.ts";
import { hasObject, objectPath, Pointer, storeObject } from "./store.ts";

export interface LfsRequest {
  source(): Promise<Source>;
  assertWritable(): Promise<void>;
  /** The address of `objects` as the sandbox reaches it, and the path after that. */
  base: string;
  rest: string[];
}

/** A Git LFS server over the mirror's store. A sandbox sees neither upstream's addresses nor its headers. */
export interface LfsRelay {
  serve(asked: LfsRequest, exchange: Exchange): Promise<void>;
}

const BatchRequest = z.object({ operation: z.enum(["download", "upload"]), objects: z.array(Pointer).max(1000) });

const MAX_ARRANGED = 10_000;
const MISSING = "Upstream does not have this file.";

export function createLfsRelay(context: Context): LfsRelay {
  /** Downloads agreed in a batch, by path, so that each file need not ask upstream again. */
  const arranged = new LRUCache<string, Transfer>({ max: MAX_ARRANGED });

  async function batch({ source, assertWritable, base }: LfsRequest, { request, response }: Exchange): Promise<void> {
    const text = (await readAll(request, 1024 * 1024, tooLarge)).toString();
    const { operation, objects } = parse(() => BatchRequest.parse(JSON.parse(text)));
    if (operation === "upload") await assertWritable();
    const from = await source();
    const present = await Promise.all(objects.map((pointer) => hasObject(from.mirror.path, pointer)));
    const absent = objects.filter((_, index) => !present[index]);
    const asks = operation === "download" && absent.length > 0;
    const transfers = asks ? await arrange(context, from, "download", absent) : null;

    const answers = objects.map((pointer, index) => {
      const action = { href: `${base}/${pointer.oid}/${pointer.size}` };
      const found = { ...pointer, authenticated: true };
      if (operation === "upload") return present[index] ? found : { ...found, actions: { upload: action } };
      const transfer = transfers?.get(pointer.oid);
      if (transfer) arranged.set(objectPath(from.mirror.path, pointer), transfer);
      if (transfer || present[index]) return { ...found, actions: { download: action } };
      return { ...pointer, error: { code: 404, message: MISSING } };
    });

    response.writeHead(200, { "content-type": LFS_JSON }).end(JSON.stringify({ transfer: "basic", objects: answers }));
  }

  async function download(from: Source, pointer: Pointer, { response }: Exchange): Promise<void> {
    const path = objectPath(from.mirror.path, pointer);
    const agreed = arranged.get(path);
    arranged.delete(path);
    if (!(await hasObject(from.mirror.path, pointer))) {
      const transfer = agreed ?? (await arrange(context, from, "download", [pointer])).get(pointer.oid);
      if (!transfer) throw new UserError("lfs_missing", MISSING, { status: 404 });
      await transfer();
    }
    response.writeHead(200, { "content-type": "application/octet-stream", "content-length": pointer.size });
    await pipeline(createReadStream(path), response);
  }

  return {
    async serve(asked, exchange) {
      const { request, response } = exchange;
      const [oid, size] = asked.rest;
      if (request.method === "POST" && oid === "batch") return batch(asked, exchange);
      const pointer = parse(() => Pointer.parse({ oid, size: Number(size) }));
      if (request.method !== "PUT") return download(await asked.source(), pointer, exchange);
      await asked.assertWritable();
      await storeObject(context, (await asked.source()).mirror.path, pointer, request);
      response.end();
    },
  };
}

function parse<T>(read: () => T): T {
  try {
    return read();
  } catch {
    throw new UserError("bad_lfs_request", "That is not a Git LFS request, or a file is over 5 GB.", { status: 422 });
  }
}
