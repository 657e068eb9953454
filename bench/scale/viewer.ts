import { once } from "node:events";
import { pathOf, type ServerEvent, type Socket, sockets } from "@deskhand/protocol";
import { WebSocket } from "ws";
import type { Orchestrator } from "./orchestrator.ts";

export interface Viewer {
  hasScreen: boolean;
  screenBytes: number;
  /** For each piece of a reply, the milliseconds from the desk to this viewer. */
  delays: number[];
  /** Every event as it came, if it `keeps` them. */
  kept: Buffer[];
  close(): void;
}

interface Options {
  /** The owner's, unless it is given. */
  token?: string;
  hasScreen?: boolean;
  alsoFollows?: string[];
  keeps?: boolean;
}

const REQUEST_UPDATE = Buffer.from([3, 1, 0, 0, 0, 0, 4, 0, 3, 0]);

/** A person with a task's page open: the events of their projects' tasks, and this one's thread and screen. */
export async function watchTask(
  { url, token: owners }: Orchestrator,
  task: string,
  { token = owners, hasScreen = true, alsoFollows = [], keeps = false }: Options = {},
): Promise<Viewer> {
  const open = (socket: Socket) =>
    new WebSocket(url.replace("http", "ws") + pathOf(socket, { task }), {
      headers: { authorization: `Bearer ${token}` },
    });
  const events = open(sockets.events);
  await once(events, "open");
  const screen = hasScreen ? open(sockets.screen) : undefined;
  const viewer: Viewer = {
    hasScreen,
    screenBytes: 0,
    kept: [],
    delays: [],
    close() {
      for (const socket of [events, screen]) socket?.terminate();
    },
  };
  events.send(JSON.stringify({ type: "follow", taskIds: [task, ...alsoFollows], deltas: true }));
  let newest = Date.now();
  events.on("message", (message: Buffer) => {
    if (keeps) viewer.kept.push(message);
    if (!message.includes('"type":"entry"') && !message.includes('"type":"delta"')) return;
    const event: ServerEvent = JSON.parse(message.toString());
    const text = event.type === "delta" ? event.text : event.type === "entry" ? event.entry.text : "";
    // Each piece holds the time when it was sent, and one event may bring several.
    for (const sent of (text.match(/\d{13}/g) ?? []).map(Number).filter((time) => time > newest)) {
      viewer.delays.push(Date.now() - sent);
      newest = sent;
    }
  });

  if (!screen) return viewer;
  await once(screen, "message");
  screen.send(JSON.stringify({ pace: "tile" }));
  screen.send(Buffer.from("RFB 003.008\n\x01\x01"));
  screen.on("message", (bytes: Buffer) => {
    viewer.screenBytes += bytes.length;
    screen.send(REQUEST_UPDATE);
  });
  return viewer;
}
