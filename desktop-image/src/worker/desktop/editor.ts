import type { ChildProcess } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import pLimit from "p-limit";
import { ignore, logFailure } from "../../shared/failures.ts";
import { DESKTOP_FILES, RUNTIME } from "../../shared/places.ts";
import { deferred, poll, within } from "../../shared/waiting.ts";
import type { Display } from "./display.ts";
import { capture, isPainted } from "./picture.ts";
import { keepRunning, launch, run } from "./programs.ts";
import { bringForward, waitForWindow } from "./windows.ts";

export interface Editor {
  /** Resolves when the folder is on the screen, or when it has taken too long to wait for. */
  openFolder(directory: string): Promise<void>;
  /** Keeps Zed from starting until it has a folder, for a wait that needs the processors itself. */
  holdBack(): void;
  /** Shows a line. When these come faster than Zed can follow, it goes to the newest. */
  reveal(path: string, line: number): void;
}

const WINDOW_DEADLINE_MS = 40_000;
const PAINT_DEADLINE_MS = 10_000;
/** Opening a second folder costs Zed more than waiting this long for the right one. */
const FOLDER_WAIT_MS = 3000;
/** With no folder at all, Zed would show its onboarding page. */
const EMPTY_FOLDER = `${RUNTIME}/Starting…`;

/** During a long clone, Zed starts without the folder: most of its start does not need it. */
export function startEditor(display: Display, home: string): Editor {
  const env = { ...process.env, ZED_ALLOW_EMULATED_GPU: "1", VK_LOADER_DRIVERS_SELECT: "lvp*" };
  const inOrder = pLimit(1);
  let folder = EMPTY_FOLDER;
  let startedOn = folder;
  const folderKnown = deferred();
  let isHeldBack = false;
  let zed: ChildProcess | undefined;
  let newest: string | undefined;
  let showing: { directory: string; zed: ChildProcess | undefined } | undefined;

  mkdirSync(EMPTY_FOLDER, { recursive: true });
  writeSettings(join(home, ".config/zed/settings.json"));
  // On a busy machine Zed takes slow frames for hangs, and keeps a trace of each.
  rmSync(join(home, ".local/share/zed/hang_traces"), { recursive: true, force: true });
  keepRunning("Zed", async () => {
    await Promise.all([display.managed(), within(folderKnown.promise, { ms: FOLDER_WAIT_MS })]);
    if (isHeldBack) await folderKnown.promise;
    startedOn = folder;
    zed = launch("/opt/tools/lib/zed/zed-editor", withReadme(folder), env);
    return zed;
  });

  // With no Zed to talk to, the `zed` command would start a second one.
  const window = (): Promise<string | undefined> => waitForWindow("editor", WINDOW_DEADLINE_MS);

  return {
    openFolder(directory) {
      folder = directory;
      folderKnown.resolve();
      return inOrder(async () => {
        if (showing?.directory === directory && showing.zed === zed) return;
        const first = await window();
        if (!first) return;
        const before = startedOn === directory ? undefined : await capture(first).catch(ignore);
        // A Zed that does not take the request is reopened, which puts it on the folder.
        const reopen = () => zed?.kill("SIGKILL");
        if (startedOn !== directory) await run("zed", ["--reuse", ...withReadme(directory)], env).catch(reopen);
        const id = await waitForWindow("editor", WINDOW_DEADLINE_MS, basename(directory));
        async function isShown(): Promise<boolean> {
          const picture = await capture(id);
          return isPainted(picture) && !before?.pixels.equals(picture.pixels);
        }
        if (id && (await poll(isShown, { everyMs: 150, forMs: PAINT_DEADLINE_MS }))) showing = { directory, zed };
      });
    },

    holdBack() {
      isHeldBack = true;
    },

    reveal(path, line) {
      const place = `${path}:${line}`;
      newest = place;
      inOrder(async () => {
        if (newest !== place || !(await window())) return;
        await run("zed", ["--add", place], env);
        await bringForward("editor");
      }).catch(logFailure(`Zed did not open ${place}`));
    },
  };
}

/** A person's own changes to the settings are kept. */
function writeSettings(path: string): void {
  if (existsSync(path)) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, readFileSync(`${DESKTOP_FILES}/zed.json`));
}

function withReadme(directory: string): string[] {
  const entries = existsSync(directory) ? readdirSync(directory, { withFileTypes: true }) : [];
  const readme = entries.find((entry) => entry.isFile() && /^readme(\.(md|txt|rst))?$/i.test(entry.name));
  return readme ? [directory, join(directory, readme.name)] : [directory];
}
