import { Readable } from "node:stream";
import { sessionFileApi, sockets, WatchEvent, WatchRequest } from "@deskhand/protocol";
import { exactly, lineBatches, readBundle, type StreamRequest } from "@deskhand/protocol/link";
import type { Span } from "../../base/bucket/span.ts";
import type { Db } from "../../base/db/db.ts";
import { conflict, notFound, UserError } from "../../base/errors.ts";
import type { Transact } from "../../base/events/transact.ts";
import { closing } from "../../base/routes/bridge.ts";
import { handle, handleSocket, type SocketHandler } from "../../base/routes/handler.ts";
import { readInput } from "../../base/routes/input.ts";
import type { Capacity } from "../../engine/capacity/capacity.ts";
import type { Reach } from "../../engine/sandboxes/reach.ts";
import { readableFiles } from "../../services/files/access.ts";
import { sendFile, sendZip } from "../../services/files/download.ts";
import type { Grants } from "../../services/files/grants.ts";
import { nameOf, quoted } from "../../services/files/paths.ts";
import type { Feature } from "../../work/feature.ts";
import type { Link } from "../../work/sandboxes/link.ts";
import { noteSteering } from "../../work/tasks/steering.ts";

interface Dependencies {
  db: Db;
  transact: Transact;
  reach: Reach;
  grants: Grants;
  capacity: Pick<Capacity, "hold">;
}

/** Only bounds a hang: a dead link is noticed by its heartbeat. */
const COPY_TIMEOUT_MS = 6 * 3_600_000;

function open(link: Link, signal: AbortSignal, ...request: StreamRequest): Readable {
  const stream = link.stream(...request).end();
  if (signal.aborted) stream.destroy();
  signal.addEventListener("abort", () => stream.destroy());
  return stream;
}

export function sessionFiles({ db, transact, reach, grants, capacity }: Dependencies): Feature {
  /** Wakes the sandbox, and keeps it from being put to sleep as idle meanwhile. */
  async function copying<T>(taskId: string, signal: AbortSignal, work: (link: Link) => Promise<T>): Promise<T> {
    const release = capacity.hold(taskId);
    try {
      return await work(await reach(taskId, signal, { wake: true })).catch((error) => {
        if (error instanceof UserError) throw error;
        throw conflict("copy_cut", "The sandbox stopped answering during the copy. Try again.");
      });
    } finally {
      release();
    }
  }

  const routes = [
    handle(sessionFileApi.list, async ({ params, query, signal }) =>
      (await reach(params.task, signal)).call("listFiles", query),
    ),
    handle(sessionFileApi.show, async ({ params, query, signal }) =>
      (await reach(params.task, signal)).call("showFile", query),
    ),
    handle(sessionFileApi.content, async ({ params, query, signal, ...exchange }) => {
      const link = await reach(params.task, signal);
      const { kind, path, size, modifiedAt, problem, ...file } = await link.call("showFile", { path: query.path });
      if (problem || kind === "other") throw conflict("unreadable", `${quoted(path)} cannot be read. ${problem}.`);
      const name = nameOf(Buffer.from(file.name).toString()) || "files";
      if (kind === "folder") {
        return sendZip(exchange, name, () => readBundle(open(link, signal, "bundleFolder", { path })));
      }
      const read = async (span: Span) =>
        Readable.from(exactly(span.length, open(link, signal, "readFile", { path, ...span })), {
          objectMode: false,
        });
      return sendFile(exchange, { name, size, tag: `${size}-${modifiedAt}`, read }, query.download);
    }),
    handle(sessionFileApi.transfer, async ({ params, body, signal, subject, actor }) => {
      const [file] = await readableFiles(db, subject, [body.file]);
      if (!file) throw notFound("file", body.file);
      const { id, path } = file;
      await transact((unit) => noteSteering(unit, params.task), actor);
      return copying(params.task, signal, (link) =>
        grants.during(params.task, id, () => link.call("fetchInput", { id, path: nameOf(path) }, COPY_TIMEOUT_MS)),
      );
    }),
    handle(sessionFileApi.sync, ({ params, body, signal }) =>
      copying(params.task, signal, (link) => link.call("syncFiles", body, COPY_TIMEOUT_MS)),
    ),
  ];
  return { routes, sockets: [sessionFilesSocket(reach)] };
}

/** Closes when the sandbox stops. Watching does not keep it awake. */
function sessionFilesSocket(reach: Reach): SocketHandler {
  return handleSocket(sockets.sessionFiles, async (peer, { task }) => {
    const stream = (await reach(task, closing(peer))).stream("watchFiles");
    if (peer.readyState !== peer.OPEN) stream.destroy();
    peer.on("close", () => stream.destroy());
    stream.on("drain", () => peer.resume());
    peer.on("message", (message: Buffer) => {
      try {
        if (!stream.write(`${JSON.stringify(readInput(WatchRequest, message))}\n`)) peer.pause();
      } catch {
        peer.close(1007, "Malformed request");
      }
    });
    peer.resume();
    try {
      for await (const lines of lineBatches(stream)) {
        for (const line of lines) {
          const event = JSON.stringify(WatchEvent.parse(JSON.parse(line)));
          await new Promise((sent) => peer.send(event, sent));
        }
      }
    } catch {
      // The link ended, or the sandbox sent nonsense. Either way the page connects again.
    }
    peer.resume();
    peer.close();
  });
}
