import { once } from "node:events";
import { pathOf, sockets, type TerminalRequest } from "@deskhand/protocol";
import { expect } from "@playwright/test";
import { WebSocket } from "ws";
import type { TestTask } from "./task.ts";

/** Types a line in the Terminal tab's shell of the token's person. Returns all that it shows once `awaited` is there. */
export async function typeInShell(task: TestTask, token: string, line: string, awaited: RegExp): Promise<string> {
  const address = task.server.url.replace("http", "ws") + pathOf(sockets.terminal, { task: task.id });
  const socket = new WebSocket(address, { headers: { authorization: `Bearer ${token}` } });
  let shown = "";
  socket.on("message", (bytes) => {
    shown += bytes;
  });
  await once(socket, "open");
  const requests: TerminalRequest[] = [
    { type: "size", columns: 120, rows: 30 },
    { type: "input", text: `${line}\n` },
  ];
  for (const request of requests) socket.send(`${JSON.stringify(request)}\n`);
  await expect.poll(() => shown).toMatch(awaited);
  socket.close();
  return shown;
}
