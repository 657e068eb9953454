import { once } from "node:events";
import { pathOf, type ServerEvent, type Socket, sockets } from "@deskhand/protocol";
import { WebSocket } from "ws";
import type { Orchestrator } from "./orchestrator.ts";

export interface Viewer {
  screenBytes: number;
  /** For each piece of a reply, the milliseconds from the desk to this viewer. */
  delays: number[];
  close(): void;
}

const REQUEST_UPDATE = Buffer.from([3, 1, 0, 0, 0, 0, 4, 0, 3, 0]);

/** A person with a task's page open: the events of every task, and this one's thread and screen at a tile's pace. */
export async function watchTask({ url, token }: Orchestrator, task: string): Promise<Viewer> {
  const open = (socket: Socket) =>
    new WebSocket(url.replace("http", "ws") + pathOf(socket, { task }), {
      headers: { authorization: `Bearer ${token}` },
    });
  const events = open(sockets.events);
  await once(events, "open");
  const screen = open(sockets.screen);
  const viewer: Viewer = {
    screenBytes: 0,
    delays: [],
    close() {
      for (const socket of [events, screen]) socket.terminate();
    },
  };
  events.send(JSON.stringify({ type: "follow", taskIds: [task], deltas: true }));
  let newest = Date.now();
  events.on("message", (message: Buffer) => {
    if (!message.includes('"type":"entry"') && !message.includes('"type":"delta"')) return;
    const event: ServerEvent = JSON.parse(message.toString());
    const text = event.type === "delta" ? event.text : event.type === "entry" ? event.entry.text : "";
    // Each piece holds the time when it was sent, and one event may bring several.
    for (const sent of (text.match(/\d{13}/g) ?? []).map(Number).filter((time) => time > newest)) {
      viewer.delays.push(Date.now() - sent);
      newest = sent;
    }
  });

  await once(screen, "message");
  screen.send(JSON.stringify({ pace: "tile" }));
  screen.send(Buffer.from("RFB 003.008\n\x01\x01"));
  screen.on("message", (bytes: Buffer) => {
    viewer.screenBytes += bytes.length;
    screen.send(REQUEST_UPDATE);
  });
  return viewer;
}
