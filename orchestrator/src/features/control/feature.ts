import type { Duplex } from "node:stream";
import { type ControlGrant, ControlReport, ControlRequest, sockets } from "@deskhand/protocol";
import { readLines } from "@deskhand/protocol/link";
import type { WebSocket } from "ws";
import { conflict } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Transact } from "../../base/events/transact.ts";
import { closing } from "../../base/routes/bridge.ts";
import { handleSocket } from "../../base/routes/handler.ts";
import { readInput } from "../../base/routes/input.ts";
import type { Capacity } from "../../engine/capacity/capacity.ts";
import type { Reach } from "../../engine/sandboxes/reach.ts";
import { withTask } from "../../work/aggregate/lock.ts";
import { markActive } from "../../work/aggregate/sandbox.ts";
import { record } from "../../work/audit/record.ts";
import type { Feature } from "../../work/feature.ts";
import type { Reporter } from "../../work/threads/reporter.ts";
import { openTurn } from "../../work/turns/queries.ts";
import { markHeard } from "../../work/turns/store.ts";
import { createSeats, type Seat, type Seats } from "./seats.ts";

interface Dependencies {
  transact: Transact;
  bus: Bus;
  reach: Reach;
  capacity: Capacity;
  reporter: Reporter;
}

/** How long `desk` has to say what changed, once control is released. */
const REPORT_MS = 60_000;

function describe({ files, more, mixed }: Extract<ControlReport, { type: "released" }>): string {
  return [
    mixed
      ? "A person took control of the desktop. These files changed meanwhile, some perhaps by your own commands:"
      : "A person took control of the desktop and changed these files:",
    ...files.map(({ path, change }) => `- ${JSON.stringify(path)} (${change})`),
    ...(more > 0 ? [`- and ${more} more`] : []),
    "Read them again before you edit them, and keep the person's changes.",
  ].join("\n");
}

export function control({ transact, bus, reach, capacity, reporter }: Dependencies): Feature & { seats: Seats } {
  const seats = createSeats(bus);
  /** Time under a person's hands counts neither as idleness nor, when paused, as the agent's silence. */
  const restartClocks = (taskId: string, wasPaused: boolean): Promise<void> =>
    withTask(transact, taskId, async (task) => {
      await markActive(task);
      const turn = wasPaused ? await openTurn(task.tx, taskId) : undefined;
      if (turn) await markHeard(task, turn);
    });

  async function serve(peer: WebSocket, taskId: string, seat: Seat, desk: Duplex): Promise<void> {
    let granted = false;
    let paused = false;
    let deadline: NodeJS.Timeout | undefined;
    const leave = () => restartClocks(taskId, paused).finally(seat.leave);
    let left: Promise<unknown> | undefined;

    function release(): void {
      if (left) return;
      left = leave().catch(() => {});
      desk.end();
      deadline = setTimeout(() => desk.destroy(), REPORT_MS).unref();
    }
    seat.lost.addEventListener("abort", release);
    peer.on("close", release).on("message", (message: Buffer) => {
      try {
        const line = `${JSON.stringify(readInput(ControlRequest, message))}\n`;
        if (!left && !desk.write(line)) peer.pause();
      } catch {
        peer.close(1007, "That is not a control request.");
      }
    });
    desk.on("drain", () => peer.resume());
    peer.resume();

    try {
      for await (const line of readLines(desk)) {
        const report = ControlReport.parse(JSON.parse(line));
        if (report.type === "released") {
          if (left && report.files.length > 0) await reporter.tellAgent(taskId, describe(report));
          return;
        }
        if (paused && !report.paused) await restartClocks(taskId, true);
        paused = report.paused;
        seat.markPaused(paused);
        if (!granted) peer.send(JSON.stringify({ key: seat.key } satisfies ControlGrant));
        granted = true;
      }
    } catch (error) {
      // A stream that broke is a sandbox that has gone, which the caller reports.
      if (!desk.destroyed || error instanceof SyntaxError) throw error;
    } finally {
      release();
      clearTimeout(deadline);
      desk.destroy();
      await left;
    }
  }

  const socket = handleSocket(sockets.control, async (peer, { task }, query, { actor }) => {
    const link = await reach(task, closing(peer));
    if (peer.readyState !== peer.OPEN) return;
    const desk = link.stream("control");
    const unhold = capacity.hold(task);
    try {
      const seat = seats.take(task, { takeOver: query.has("takeOver"), by: actor.person });
      await Promise.all([
        serve(peer, task, seat, desk),
        transact((unit) => record(unit, "control.take", "Took control of the desktop.", { task }), actor),
      ]);
      throw conflict("control_ended", seat.lost.aborted ? "Someone else took control." : "The sandbox went away.");
    } finally {
      desk.destroy();
      unhold();
    }
  });

  return { sockets: [socket], viewFields: (taskId) => ({ control: seats.controlOf(taskId) }), seats };
}
