import { type ChildProcess, spawn } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { ignore, logFailure } from "../../shared/failures.ts";
import { DESKTOP_FILES, RUNTIME, SCREEN_SOCKET } from "../../shared/places.ts";
import { deferred, poll } from "../../shared/waiting.ts";
import { layOut, type Size } from "./layout.ts";
import { keepRunning, launch, run } from "./programs.ts";
import { retile } from "./windows.ts";

/** The X server, the window manager and the panel. */
export interface Display {
  /** Resolves when programs can connect. */
  up(): Promise<void>;
  /** Resolves when a new window would be put in its tile. */
  managed(): Promise<void>;
  resize(size: Size): Promise<void>;
  showTitle(title: string): void;
}

export const DISPLAY = ":1";
const BACKGROUND = "#14161b";
const OPENBOX_SETTINGS = `${RUNTIME}/openbox.xml`;
const MANAGED_MARK = `${RUNTIME}/managed`;
const TITLE = `${RUNTIME}/title`;

export function startDisplay(initial: Size): Display {
  let size = initial;
  let server = deferred();
  let windowManager: ChildProcess | undefined;
  const up = (): Promise<void> => server.promise;
  const paintBackground = (): Promise<unknown> =>
    run("hsetroot", ["-solid", BACKGROUND]).catch(logFailure("The background was not painted"));

  async function managed(): Promise<void> {
    await up();
    await poll(async () => existsSync(MANAGED_MARK), { everyMs: 10, forMs: 10_000 });
  }

  keepRunning("The display", () => {
    const child = startServer(size);
    child.stdio[3]?.on("error", ignore).once("data", () => {
      server.resolve();
      void paintBackground();
      child.on("exit", () => {
        server = deferred();
      });
    });
    return child;
  });

  keepRunning("The window manager", async () => {
    rmSync(MANAGED_MARK, { force: true });
    writeOpenboxSettings(size);
    await up();
    const env = { ...process.env, XDG_DATA_DIRS: `${DESKTOP_FILES}:/usr/share` };
    const args = ["--sm-disable", "--config-file", OPENBOX_SETTINGS, "--startup", `touch ${MANAGED_MARK}`];
    windowManager = launch("openbox", args, env);
    return windowManager;
  });

  writeFileSync(TITLE, "Deskhand\n");
  keepRunning("The panel", async () => {
    await managed();
    // The pointer starts in the middle, where it would cover the code and set off tooltips.
    run("xdotool", ["mousemove", "0", "9999"]).catch(ignore);
    return launch("tint2", ["-c", `${DESKTOP_FILES}/panel/tint2rc`]);
  });

  return {
    up,
    managed,

    async resize(wanted) {
      if (wanted.width === size.width && wanted.height === size.height) return;
      size = wanted;
      await managed();
      writeOpenboxSettings(size);
      windowManager?.kill("SIGUSR2");
      await setMode(size);
      await Promise.all([paintBackground(), retile(layOut(size))]);
    },

    showTitle(title) {
      // The panel follows this file, and shows its last line.
      appendFileSync(TITLE, `${title.replace(/[\s\p{Cc}]+/gu, " ").slice(0, 120)}\n`);
    },
  };
}

function startServer({ width, height }: Size): ChildProcess {
  for (const stale of ["/tmp/.X1-lock", "/tmp/.X11-unix/X1", SCREEN_SOCKET]) rmSync(stale, { force: true });
  const args = [
    [DISPLAY, "-geometry", `${width}x${height}`, "-depth", "24", "-dpi", "96", "-desktop", "Deskhand"],
    ["-displayfd", "3", "-nolisten", "tcp", "-noreset", "-s", "0", "-extension", "GLX"],
    // The orchestrator decides who may watch and who may type, and only the keeper's group reaches this socket.
    ["-rfbport", "-1", "-rfbunixpath", SCREEN_SOCKET, "-rfbunixmode", "0660", "-SecurityTypes", "None"],
    ["-AlwaysShared", "-AcceptSetDesktopSize=0", "-UseBlacklist=0", "-SendPrimary=0", "-FrameRate", "60"],
  ].flat();
  return spawn("Xtigervnc", args, { stdio: ["ignore", "ignore", "ignore", "pipe"], detached: true });
}

async function setMode({ width, height }: Size): Promise<void> {
  const name = `desk-${width}x${height}`;
  const timings = [(width * height * 60) / 1e6, width, width, width, width, height, height, height, height];
  // The mode is still there if the desktop has had this size before.
  await run("xrandr", ["--newmode", name, ...timings.map(String)]).catch(ignore);
  await run("xrandr", ["--addmode", "VNC-0", name]);
  await run("xrandr", ["--output", "VNC-0", "--mode", name]);
}

function writeOpenboxSettings(size: Size): void {
  const layout = layOut(size);
  const settings = readFileSync(`${DESKTOP_FILES}/openbox.xml`, "utf8").replace(/<(main|side)-tile\/>/g, (_, name) => {
    const { x, y, width, height } = name === "main" ? layout.main : layout.side;
    return `<position force="yes"><x>${x}</x><y>${y}</y></position><size><width>${width}</width><height>${height}</height></size>`;
  });
  writeFileSync(OPENBOX_SETTINGS, settings);
}
