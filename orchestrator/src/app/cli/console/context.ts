import type { Settings } from "../../../base/settings/settings.ts";
import type { Server } from "../../client/server.ts";
import type { Output } from "./output.ts";

/** What every command is given. The settings and the server are looked up late, so that `--help` needs neither. */
export interface Context {
  args: string[];
  output: Output;
  settings(): Settings;
  server(): Server;
}
