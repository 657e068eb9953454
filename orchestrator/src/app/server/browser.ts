import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { isRoot } from "../../host/programs/command.ts";

const ELSEWHERE = ["SSH_CONNECTION", "SSH_TTY", "CI", "container", "KUBERNETES_SERVICE_HOST"];
const CONTAINER_FILES = ["/.dockerenv", "/run/.containerenv"];
const isMac = process.platform === "darwin";

const thisProcess = () => ({
  env: process.env,
  hasTerminal: process.stdin.isTTY && process.stdout.isTTY,
  isContained: CONTAINER_FILES.some(existsSync),
  isRoot: isRoot(),
  isMac,
});

/** Whether a person sits at this machine's screen. A service has no terminal, and no browser should run as root. */
export function hasBrowser({ env, hasTerminal, isContained, isRoot, isMac } = thisProcess()): boolean {
  const hasScreen = isMac || !!(env.DISPLAY || env.WAYLAND_DISPLAY);
  return hasScreen && hasTerminal && !isRoot && !isContained && !ELSEWHERE.some((name) => env[name]);
}

/** Other users can read a command's arguments, so the browser is given an address that leads to the link only once. */
export function openInBrowser(link: string): void {
  const redirect = createServer((_, response) => {
    response.writeHead(302, { location: link, connection: "close" }).end(() => redirect.closeAllConnections());
    redirect.close();
  });
  // With no browser the link is still on the screen, and the address must not wait for someone else.
  const giveUp = () => void redirect.close();
  redirect.unref().listen({ host: "127.0.0.1", port: 0, signal: AbortSignal.timeout(60_000) }, () => {
    const address = `http://127.0.0.1:${(redirect.address() as AddressInfo).port}/`;
    spawn(isMac ? "open" : "xdg-open", [address], { detached: true, stdio: "ignore" })
      .on("error", giveUp)
      .on("exit", (status) => status !== 0 && giveUp())
      .unref();
  });
}
