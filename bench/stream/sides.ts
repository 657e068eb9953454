import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { chmodSync, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { freePort } from "../../e2e/testing/free-port.ts";
import type { TestServer } from "../../e2e/testing/server.ts";
import type { TestTask } from "../../e2e/testing/task.ts";
import { listProcesses, withDescendants } from "./processes.ts";

const SOON = { timeout: 120_000 };
export const RESOLUTION = { width: 1920, height: 1080 };

/** One way to watch desktops: through Deskhand, or through Debian's noVNC and websockify. */
export interface Side {
  containers: string[];
  addDesktop(): Promise<void>;
  /** Shows the first desktop, with the keyboard going to it. */
  openOne(page: Page): Promise<void>;
  openAll(page: Page): Promise<void>;
  /** Every process between the VNC servers and the browser. */
  relay(): Promise<number[]>;
}

export async function processesIn(server: TestServer, container: string): Promise<{ pid: number; command: string }[]> {
  const rows = (await server.docker("top", container, "-o", "pid,args")).split("\n").slice(1);
  return rows.map((row) => ({ pid: Number.parseInt(row, 10), command: row.replace(/^\s*\d+\s+/, "") }));
}

export async function deskhandSide(
  server: TestServer,
): Promise<Side & { tasks: TestTask[]; wall(mark: string): string }> {
  const project = await server.addProject({ settings: { resolution: RESOLUTION } });
  const tasks: TestTask[] = [];
  const containers: string[] = [];
  const wall = (mark: string) => `${server.url}/wall?panels=${tasks.map(({ id }) => id + mark).join(",")}&columns=3`;
  return {
    tasks,
    containers,
    wall,
    async addDesktop() {
      const task = await server.startTask("@say Ready", { project });
      tasks.push(task);
      containers.push((await task.settled()).sandbox.runtimeId ?? "");
    },
    async openOne(page) {
      await page.goto(`${server.url}/tasks/${tasks[0]?.id}`);
      await page.getByRole("button", { name: "Maximize" }).click(SOON);
      await page.getByRole("switch", { name: /Take (control|over)/ }).click(SOON);
      await expect(page.getByRole("textbox", { name: /Keyboard of the desktop/ })).toBeFocused(SOON);
    },
    async openAll(page) {
      await page.goto(wall(""));
      await expect(page.getByRole("img", { name: "Live desktop" })).toHaveCount(tasks.length, SOON);
    },
    async relay() {
      const inside = (await Promise.all(containers.map((container) => processesIn(server, container)))).flat();
      const link = inside.filter(({ command }) => /keeper\.mjs|link\.sock/.test(command));
      const engine = listProcesses().filter(({ name }) => /^(dockerd|containerd)/.test(name));
      return [server.pid, ...[...link, ...engine].map(({ pid }) => pid)];
    },
  };
}

/** The image's VNC server and window manager, set as in a sandbox, with the socket in a shared folder. */
const PLAIN_DESKTOP = `
export DISPLAY=:1 XDG_DATA_DIRS=/opt/desk/desktop:/usr/share
sed "s|<[a-z]*-tile/>||" /opt/desk/desktop/openbox.xml > /tmp/openbox.xml
mkfifo /tmp/up
Xtigervnc :1 -geometry ${RESOLUTION.width}x${RESOLUTION.height} -depth 24 -dpi 96 -displayfd 3 -noreset -extension GLX \\
  -rfbport -1 -rfbunixpath /shared/vnc -rfbunixmode 0666 -SecurityTypes None -AlwaysShared -FrameRate 60 3> /tmp/up &
read display < /tmp/up
exec openbox --sm-disable --config-file /tmp/openbox.xml --startup "touch /shared/ready"`;

export function baselineSide(server: TestServer, image: string): Side & { remove(): Promise<void> } {
  const containers: string[] = [];
  const relays: ChildProcess[] = [];
  const viewers: string[] = [];
  return {
    containers,
    async addDesktop() {
      const name = `deskhand-baseline-${randomUUID()}`;
      const folder = join(server.folder, `vnc-${containers.length}`);
      mkdirSync(folder);
      chmodSync(folder, 0o777);
      containers.push(name);
      const options = ["--detach", "--name", name, "--network", "none", "--user", "agent", "--entrypoint", "sh"];
      await server.docker("run", ...options, "--volume", `${folder}:/shared`, image, "-c", PLAIN_DESKTOP);
      const address = `127.0.0.1:${await freePort()}`;
      const args = ["--web", "/usr/share/novnc", "--unix-target", join(folder, "vnc"), address];
      relays.push(spawn("websockify", args, { stdio: "ignore", env: { PATH: process.env.PATH } }));
      const viewer = `http://${address}/vnc_lite.html?scale=true`;
      viewers.push(viewer);
      await expect(async () => expect((await fetch(viewer)).ok && existsSync(join(folder, "ready"))).toBe(true)).toPass(
        SOON,
      );
    },
    async openOne(page) {
      await page.goto(viewers[0] ?? "");
      await page.getByText("Connected to").waitFor(SOON);
      await page.locator("#screen canvas").focus();
    },
    async openAll(page) {
      await page.goto(new URL("/core/", viewers[0]).href);
      const frames = viewers.map((viewer) => `<iframe src="${viewer}" style="width:600px;height:31vh"></iframe>`);
      await page.evaluate(`document.body.innerHTML = ${JSON.stringify(frames.join(""))}`);
      for (const index of viewers.keys())
        await page.locator("iframe").nth(index).contentFrame().getByText("Connected to").waitFor(SOON);
    },
    relay: async () => withDescendants(relays.flatMap(({ pid }) => pid ?? [])),
    async remove() {
      for (const relay of relays) relay.kill();
      if (containers.length > 0) await server.docker("rm", "--force", "--volumes", ...containers);
    },
  };
}
