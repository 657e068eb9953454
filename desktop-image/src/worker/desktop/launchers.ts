import { createServer } from "node:net";
import { ignore, reasonOf } from "../../shared/failures.ts";
import { RUNTIME } from "../../shared/places.ts";
import { readBody } from "../../shared/streams.ts";
import { bringForward } from "./windows.ts";

/** Serves `desk-open APP [ADDRESS]`, which the panel's launchers, the keys and the `firefox` command all run. */
export function serveLaunchers(showBrowser: (address?: string) => Promise<unknown>): void {
  async function open(request: string): Promise<void> {
    const [app, address] = request.split("\n");
    if (app === "browser") await showBrowser(address || undefined);
    else if (app === "editor" || app === "terminal") await bringForward(app);
    else throw new Error("Usage: desk-open editor | terminal | browser [ADDRESS]");
  }

  createServer({ allowHalfOpen: true }, (socket) => {
    readBody(socket.on("error", ignore))
      .then((request) => open(request.toString()))
      .then(
        () => socket.end(),
        (error) => socket.end(reasonOf(error)),
      );
  }).listen(`${RUNTIME}/open.sock`);
}
