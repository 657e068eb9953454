import { meApi, pathOf, sockets } from "@deskhand/protocol";
import { type Browser, expect, type Page } from "@playwright/test";
import { WebSocket } from "ws";
import type { TestServer } from "./server.ts";

/** A browser of its own, with no cookies. */
export const newBrowser = async (browser: Browser): Promise<Page> => (await browser.newContext()).newPage();

export async function cookieOf(page: Page, server: TestServer): Promise<string> {
  return (await page.context().cookies(server.url)).map(({ name, value }) => `${name}=${value}`).join("; ");
}

/** What the server says of whoever has this cookie, or this browser's. Null if they are not signed in. */
export async function whoIs(server: TestServer, holder: string | Page) {
  const cookie = typeof holder === "string" ? holder : await cookieOf(holder, server);
  const answer = await fetch(server.url + pathOf(meApi.show), { headers: { cookie } });
  if (answer.status === 401) return null;
  const { person, admin, roles } = meApi.show.response.parse(await answer.json());
  return { ...person, admin, roles };
}

/** Opens the event socket, and gives the reason with which it will be closed. */
export async function openSocket(server: TestServer, cookie: string) {
  const socket = new WebSocket(server.url.replace("http", "ws") + pathOf(sockets.events), { headers: { cookie } });
  const closed = new Promise<string>((resolve) => socket.on("close", (_code, reason) => resolve(String(reason))));
  await expect.poll(() => socket.readyState).toBe(WebSocket.OPEN);
  return { socket, closed };
}
