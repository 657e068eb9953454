import type { Input, ResponseOf, Route } from "@deskhand/protocol";
import type { Settings } from "../../../base/settings/settings.ts";
import type { Server } from "../../client/server.ts";
import type { Output } from "./output.ts";

/** What every command is given. The settings and the server are looked up late, so that `--help` needs neither. */
export interface Context {
  args: string[];
  output: Output;
  settings(): Settings;
  server(): Server;
  /** Calls a route, and prints its answer as the command's result. */
  show<R extends Route>(route: R, input: Input<R>, describe: (answer: ResponseOf<R>) => string): Promise<void>;
}

/** Where a person opens the pages. */
export const pagesUrl = ({ settings, server }: Context): string => settings().url ?? server().url;
