import { cpSync, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { logFailure } from "../../shared/failures.ts";
import { DESKTOP_FILES, RUNTIME } from "../../shared/places.ts";
import { DISPLAY, type Display, startDisplay } from "./display.ts";
import { type Editor, startEditor } from "./editor.ts";
import { startTerminal, type Terminal } from "./terminal.ts";

export interface Desktop {
  display: Display;
  editor: Editor;
  terminal: Terminal;
}

/** A project's default, so that most desktops are never resized. */
const FIRST_SIZE = { width: 1600, height: 1000 };
const SHADERS = "mesa_shader_cache_db";

/** Starts all that needs no task. It runs before the rest of the worker is even parsed. */
export function startDesktop(home: string): Desktop {
  mkdirSync(RUNTIME, { recursive: true });
  Object.assign(process.env, {
    DISPLAY,
    PATH: `${DESKTOP_FILES}/bin:${process.env.PATH}`,
    BROWSER: `${DESKTOP_FILES}/bin/firefox`,
    XCURSOR_THEME: "Adwaita",
    // Otherwise each program that asks for a session bus starts one of its own.
    DBUS_SESSION_BUS_ADDRESS: "disabled:",
    NO_AT_BRIDGE: "1",
  });
  const display = startDisplay(FIRST_SIZE);
  seedShaders(home);
  return { display, editor: startEditor(display, home), terminal: startTerminal(display) };
}

/** See `compile-shaders.sh` in the recipe. */
function seedShaders(home: string): void {
  const own = join(home, ".cache", SHADERS);
  try {
    if (!existsSync(own)) cpSync(join("/opt/shaders", SHADERS), own, { recursive: true });
  } catch (error) {
    logFailure("Zed's shaders were not copied")(error);
  }
}
