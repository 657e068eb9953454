import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ApiError, type Client, createClient } from "@deskhand/protocol";
import * as z from "zod";
import { codeOf, messageOf, UserError } from "../../base/errors.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { findProcess } from "../../host/programs/processes.ts";
import { callJson } from "./call.ts";

export interface Server extends Client {
  url: string;
  token: string;
  /** It sees the same files as this command. */
  local: boolean;
}

const ServerFile = z.object({ url: z.string(), pid: z.int().positive(), started: z.string().optional() });

/**
 * The server that runs in a data folder. One that was killed leaves its file behind, and after a reboot or in a new
 * container its id may be another process's. Version 0.1.0 did not record when its process started.
 */
export function runningServer(home: string): z.infer<typeof ServerFile> | undefined {
  const text = readHomeFile(home, "server.json");
  try {
    const server = ServerFile.parse(JSON.parse(text ?? ""));
    const live = findProcess(server.pid);
    return live && live.started === (server.started ?? live.started) ? server : undefined;
  } catch {
    return undefined;
  }
}

export function findServer({ home, url, token }: Settings): Server {
  if (url && token) return connect(url, token, ["localhost", "127.0.0.1", "[::1]"].includes(new URL(url).hostname));
  // Without a token, `DESKHAND_URL` is the public address of the server here.
  const running = runningServer(home);
  const secret = token ?? readHomeFile(home, "token")?.trim();
  if (running && secret) return connect(running.url, secret, true);
  const remedy = url
    ? `To use the one at ${url}, set DESKHAND_TOKEN to a token from its Settings page.`
    : 'Start it with "npm start" or "deskhand serve", or name another with DESKHAND_HOME or DESKHAND_URL.';
  throw new UserError("no_server", `No Deskhand server is running in ${home}. ${remedy}`);
}

/** Whether the failure is of the kind that a restart of the server causes. */
export function isOutage(error: unknown): boolean {
  return error instanceof ApiError ? error.status >= 500 && error.code !== "disk_full" : codeOf(error) === "no_server";
}

export function unreachable(url: string, error: unknown): UserError {
  const cause = error instanceof Error && error.cause ? error.cause : error;
  const reason = codeOf(cause) ?? messageOf(cause);
  return new UserError("no_server", `The Deskhand server at ${url} does not answer (${reason}). Is it running?`);
}

export function tokenRefused(url: string): UserError {
  return new UserError(
    "token_refused",
    `The server at ${url} refused the token. Set DESKHAND_TOKEN to one from its Settings page, or to the content of the file "token" in its data folder.`,
  );
}

/** `fetch` gives up on a reply after five minutes, and storing a large upload can take longer. */
export async function allowLongReplies(): Promise<void> {
  const { Agent, setGlobalDispatcher } = await import("undici");
  setGlobalDispatcher(new Agent({ headersTimeout: 0 }));
}

function connect(url: string, given: string, local: boolean): Server {
  const token = given.trim();
  if (!/^[!-~]+$/.test(token)) throw tokenRefused(url);
  const client = createClient({ url, token });
  const explain = (error: unknown): never => {
    if (error instanceof ApiError)
      throw error.status === 401 || error.code === "too_many_failures" ? tokenRefused(url) : error;
    if (error instanceof SyntaxError) throw new UserError("not_deskhand", `${url} is not a Deskhand server.`);
    throw unreachable(url, error);
  };
  return {
    url,
    token,
    local,
    call: (route, input) =>
      (route.upload ? client.call(route, input) : callJson({ url, token }, route, input)).catch(explain),
    fetch: (route, input) => client.fetch(route, input).catch(explain),
  };
}

function readHomeFile(home: string, name: string): string | undefined {
  try {
    return readFileSync(join(home, name), "utf8");
  } catch (error) {
    if (codeOf(error) !== "EACCES") return undefined;
    throw new UserError("home_closed", `${home} is closed to this user. Run the command as the server's user.`);
  }
}
