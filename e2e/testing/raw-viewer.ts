import { once } from "node:events";
import { pathOf, type Socket, sockets, type ViewerSettings } from "@deskhand/protocol";
import { expect } from "@playwright/test";
import { WebSocket } from "ws";
import type { TestServer } from "./server.ts";
import type { TestTask } from "./task.ts";

export function openSocket(
  { server, id }: TestTask,
  socket: Socket,
  query = "",
  origin = server.url,
  token = server.token,
): WebSocket {
  const address = origin.replace("http", "ws") + pathOf(socket, { task: id }) + query;
  return new WebSocket(address, { headers: { authorization: `Bearer ${token}` } });
}

/** An open socket, with what it has heard and the reason for which it closes. */
export async function openWith(server: TestServer, secret: string, socket: Socket, input = {}) {
  const headers = { authorization: `Bearer ${secret}` };
  const peer = new WebSocket(server.url.replace("http", "ws") + pathOf(socket, input), { headers });
  const closed = once(peer, "close").then(([, reason]) => String(reason));
  const heard: string[] = [];
  peer.on("message", (message) => heard.push(String(message)));
  await once(peer, "open");
  return { peer, closed, heard };
}

const word = (value: number) => [value >> 8, value & 255];

/** A VNC viewer that sends whatever it is told to, as no page of ours would. */
export class RawViewer {
  received = 0;

  private constructor(readonly socket: WebSocket) {
    socket.on("message", (bytes: Buffer) => {
      this.received += bytes.length;
    });
  }

  static async connect(task: TestTask, origin?: string, token?: string): Promise<RawViewer> {
    const viewer = new RawViewer(openSocket(task, sockets.screen, "", origin, token));
    for (const reply of ["RFB 003.008\n", "\x01", "\x01"]) {
      await once(viewer.socket, "message");
      viewer.socket.send(Buffer.from(reply));
    }
    await once(viewer.socket, "message");
    return viewer;
  }

  set(settings: ViewerSettings): void {
    this.socket.send(JSON.stringify(settings));
  }

  send(bytes: number[]): void {
    this.socket.send(Buffer.from(bytes));
  }

  click(x: number, y: number): void {
    for (const buttons of [0, 1, 0]) this.send([5, buttons, ...word(x), ...word(y)]);
  }

  type(text: string): void {
    for (const letter of text)
      for (const down of [1, 0])
        this.send([4, down, 0, 0, 0, 0, ...word(letter === "\n" ? 0xff0d : letter.charCodeAt(0))]);
  }

  paste(text: string): void {
    this.send([6, 0, 0, 0, 0, 0, ...word(text.length), ...Buffer.from(text)]);
  }

  resize(width: number, height: number): void {
    const size = [...word(width), ...word(height)];
    this.send([251, 0, ...size, 1, 0, ...Array(8).fill(0), ...size, 0, 0, 0, 0]);
  }

  requestPixels(width: number, height: number): void {
    this.send([3, 0, 0, 0, 0, 0, ...word(width), ...word(height)]);
  }

  /** Resolves when the VNC server has dealt with all that was sent before. */
  async roundTrip(): Promise<void> {
    const before = this.received;
    this.requestPixels(1, 1);
    await expect.poll(() => this.received, { intervals: [20], timeout: 60_000 }).toBeGreaterThan(before);
  }
}
