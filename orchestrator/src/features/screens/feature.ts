import { can, sockets, taskApi } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import { conflict, messageOf, UserError } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Transact } from "../../base/events/transact.ts";
import { bridge, closing } from "../../base/routes/bridge.ts";
import { type Handler, handle, handleSocket, type SocketHandler } from "../../base/routes/handler.ts";
import type { Settings } from "../../base/settings/settings.ts";
import type { Capacity } from "../../engine/capacity/capacity.ts";
import type { Links } from "../../engine/links/links.ts";
import type { Reach } from "../../engine/sandboxes/reach.ts";
import type { Feature } from "../../work/feature.ts";
import type { Link } from "../../work/sandboxes/link.ts";
import type { Seats } from "../control/seats.ts";
import { createFrames, type Frames, takeScreenshot } from "./frames.ts";
import { terminalSocket } from "./terminal.ts";
import { showTitles } from "./title.ts";
import { createViewer } from "./viewer.ts";

interface Needs {
  db: Db;
  links: Links;
  transact: Transact;
  bus: Bus;
  settings: Pick<Settings, "home">;
  reach: Reach;
  capacity: Capacity;
  seats: Seats;
}

export function screens({
  db,
  links,
  transact,
  bus,
  settings,
  reach,
  capacity,
  seats,
}: Needs): Feature & { frames: Frames } {
  const frames = createFrames(settings.home);
  const sockets = [screenSocket(reach, seats, bus), terminalSocket(transact, reach, capacity)];
  return {
    routes: [screenshotRoute(reach, frames)],
    sockets,
    jobs: [showTitles(db, links)],
    forget: frames.remove,
    frames,
  };
}

function screenSocket(reach: Reach, seats: Seats, bus: Bus): SocketHandler {
  return handleSocket(sockets.screen, async (peer, { task }, _query, { subject, thing }) => {
    const link = await reach(task, closing(peer));
    const stream = link.stream("screen");
    const viewer = createViewer(
      (bytes) => stream.writable && stream.write(bytes),
      (key) => can(subject, "work", thing) && seats.holds(task, key),
      link.favourScreen,
    );
    const unsubscribe = bus.subscribe((change) => change.type === "task" && change.taskId === task && viewer.recheck());
    await bridge(peer, stream, viewer.receive);
    unsubscribe();
    viewer.close();
  });
}

function screenshotRoute(reach: Reach, frames: Frames): Handler {
  const underWay = new WeakMap<Link, Promise<Buffer>>();
  /** Each picture is work for the sandbox, so however often those who only watch ask, one is taken at a time. */
  function takeShared(link: Link): Promise<Buffer> {
    const picture = underWay.get(link) ?? takeScreenshot(link).finally(() => underWay.delete(link));
    underWay.set(link, picture);
    return picture;
  }
  return handle(taskApi.screenshot, async ({ params, signal, subject, thing }) => {
    const take = can(subject, "work", thing) ? takeScreenshot : takeShared;
    try {
      return await take(await reach(params.task, signal)).catch((error) => {
        throw conflict("no_picture", `The desktop could not be pictured (${messageOf(error)}). Try again.`);
      });
    } catch (error) {
      const last = error instanceof UserError && error.code === "not_running" ? await frames.last(params.task) : null;
      if (last) return last;
      throw error;
    }
  });
}
