import { cp, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { outwardPorts } from "@deskhand/protocol/link";
import * as z from "zod";
import { logFailure } from "../../shared/failures.ts";
import { DESKTOP_FILES } from "../../shared/places.ts";
import { poll } from "../../shared/waiting.ts";
import type { Display } from "./display.ts";
import { keepRunning, launch, run } from "./programs.ts";

const Listening = z.object({ ws_host: z.string(), ws_port: z.int() });

/** The returned function starts Firefox if this is its first use, and gives the address of its WebDriver BiDi socket. */
export function createFirefox(display: Display, home: string): () => Promise<string> {
  const profile = join(home, ".local/share/deskhand/firefox");
  const announcement = join(profile, "WebDriverBiDiServer.json");
  let started = false;
  let running = false;

  async function start(): Promise<ReturnType<typeof launch>> {
    await cp(`${DESKTOP_FILES}/firefox`, profile, { recursive: true });
    const ports = ["http_port", "ssl_port"].map((name) => `user_pref("network.proxy.${name}", ${outwardPorts.web});\n`);
    await writeFile(join(profile, "user.js"), ports.join(""), { flag: "a" });
    // A lock from another container names a process that cannot be asked whether it lives.
    for (const stale of [announcement, join(profile, "lock")]) await rm(stale, { force: true });
    await run(`${DESKTOP_FILES}/trust`, [profile]).catch(logFailure("Firefox was not given the authorities"));
    await display.managed();
    const env = {
      ...process.env,
      MOZ_CRASHREPORTER_DISABLE: "1",
      MOZ_REMOTE_SETTINGS_DEVTOOLS: "1",
      MOZ_DISABLE_AUTO_SAFE_MODE: "1",
      GTK_THEME: "Adwaita:dark",
    };
    running = true;
    return launch("firefox-esr", ["--profile", profile, "--remote-debugging-port", "0"], env).on("exit", () => {
      running = false;
    });
  }

  return async () => {
    if (!started) keepRunning("Firefox", start);
    started = true;
    const announced = async () => running && Listening.parse(JSON.parse(await readFile(announcement, "utf8")));
    const listening = await poll(announced, { everyMs: 100, forMs: 90_000 });
    if (!listening) throw new Error("Firefox did not start. The sandbox may be short of memory.");
    return `ws://${listening.ws_host}:${listening.ws_port}/session`;
  };
}
