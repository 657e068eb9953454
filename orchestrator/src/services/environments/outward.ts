import { pipeline } from "node:stream/promises";
import { LRUCache } from "lru-cache";
import { createPlaces } from "../../base/bounds.ts";
import { notFound, UserError } from "../../base/errors.ts";
import { type Caller, idOf, type OutwardHandler, type ProjectCaller } from "../../base/outward.ts";
import { Damaged } from "./archives.ts";
import type { Environments } from "./environments.ts";
import type { Built } from "./tables.ts";

const ROUTE = /^(?:GET \/([\w-]+)|POST \/([\w-]+)\/damaged)$/;
const MAX_AT_ONCE = 2;
/** A sandbox's word costs the server a read of the whole archive, so it is not taken more often than this. */
const RECHECK_MS = 60_000;

/** `GET /<id>` gives a sandbox its project's environment. `POST /<id>/damaged` has the server check that one. */
export function createEnvironmentService({
  archives,
  find,
  lose,
}: Environments): OutwardHandler<Caller | ProjectCaller> {
  const takePlace = createPlaces(MAX_AT_ONCE);
  const checked = new LRUCache<string, true>({ max: 1000, ttl: RECHECK_MS });

  async function* read(projectId: string, built: Built): AsyncGenerator<Buffer> {
    try {
      yield* archives.read(built);
    } catch (error) {
      if (!(error instanceof Damaged)) throw error;
      await lose(projectId, built.id);
      throw notFound("environment", built.id);
    }
  }

  return {
    async request(caller, request, response) {
      const { projectId } = caller;
      const [, wanted, doubted] = ROUTE.exec(`${request.method} ${request.url}`) ?? [];
      const id = wanted ?? doubted ?? "";
      const built = (await find(projectId))?.built;
      if (!built || (built.id !== id && built.replaces !== id)) throw notFound("environment", id);
      const release = takePlace(idOf(caller));
      if (!release) throw new UserError("busy", "The sandbox is fetching its environment already.", { status: 429 });
      try {
        if (wanted) {
          response.setHeader("content-type", "application/octet-stream").setHeader("content-length", built.bytes);
          // A failure has cut the connection, which is all that can be said once bytes have gone.
          return await pipeline(read(projectId, built), response).catch(() => {});
        }
        if (!checked.has(built.id)) {
          checked.set(built.id, true);
          for await (const _ of read(projectId, built));
        }
        response.writeHead(204).end();
      } finally {
        release();
      }
    },
  };
}
