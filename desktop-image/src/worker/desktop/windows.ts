import { spawn } from "node:child_process";
import { ignore } from "../../shared/failures.ts";
import { deferred, within } from "../../shared/waiting.ts";
import type { Layout } from "./layout.ts";
import { run } from "./programs.ts";

export type App = "editor" | "terminal" | "browser";

/** In case a change goes unheard, as when the display restarts. */
const UNPROMPTED_LOOK_MS = 1000;

const searches: Record<App, string[]> = {
  editor: ["--class", "^dev\\.zed\\.Zed"],
  terminal: ["--classname", "^desk$"],
  browser: ["--classname", "^Navigator$"],
};

/** Not with `wmctrl -l`, which can crash on Zed's window. xdotool fails when it finds nothing. */
async function findWindow(app: App): Promise<string | undefined> {
  const found = await run("xdotool", ["search", "--onlyvisible", ...searches[app]]).catch(ignore);
  return found?.trim().split("\n").at(-1);
}

/** Looks whenever X properties change. Each look starts a program, so polling would slow the start that it waits for. */
async function whenChanged<Value>(
  properties: string[],
  look: () => Promise<Value | undefined>,
  deadline: number,
): Promise<Value | undefined> {
  const first = await look();
  if (first) return first;
  let changed = deferred();
  const spy = spawn("xprop", ["-spy", ...properties], { stdio: ["ignore", "pipe", "ignore"] }).on("error", ignore);
  spy.stdout.on("data", () => changed.resolve());
  try {
    while (performance.now() < deadline) {
      await within(changed.promise, { ms: UNPROMPTED_LOOK_MS });
      changed = deferred();
      const found = await look();
      if (found) return found;
    }
    return undefined;
  } finally {
    spy.kill();
  }
}

/** Gives the window's id, or undefined at the deadline. */
export async function waitForWindow(app: App, forMs: number, titleStart?: string): Promise<string | undefined> {
  const deadline = performance.now() + forMs;
  const id = await whenChanged(["-root", "_NET_CLIENT_LIST", "_NET_ACTIVE_WINDOW"], () => findWindow(app), deadline);
  if (!id || !titleStart) return id;
  async function titled(): Promise<string | undefined> {
    // The program may have been reopened.
    const current = await findWindow(app);
    const title = current && (await run("xdotool", ["getwindowname", current]).catch(ignore));
    return title?.startsWith(titleStart ?? "") ? current : undefined;
  }
  return whenChanged(["-id", id, "_NET_WM_NAME"], titled, deadline);
}

export async function bringForward(app: App): Promise<void> {
  const id = await waitForWindow(app, 30_000);
  if (id) await run("xdotool", ["windowactivate", id]);
}

export async function retile(layout: Layout): Promise<void> {
  for (const app of Object.keys(searches) as App[]) {
    const id = await findWindow(app);
    const { x, y, width, height } = app === "terminal" ? layout.side : layout.main;
    if (id) await run("wmctrl", ["-ir", id, "-e", `0,${x},${y},${width},${height}`]);
  }
}
