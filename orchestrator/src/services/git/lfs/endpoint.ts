import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { shellWord } from "@deskhand/protocol/link";
import * as z from "zod";
import type { Context } from "../context/context.ts";
import { collect, streamGit } from "../core/run.ts";
import { anonymousUrl } from "../serving/submodule-url.ts";
import { usernameFor } from "../upstream/access.ts";
import type { Remote } from "../upstream/upstream.ts";

export const Action = z.object({ href: z.url(), header: z.record(z.string(), z.string()).nullish() });
export type Action = z.infer<typeof Action>;

export type Operation = "download" | "upload";

export interface Endpoint {
  url: string;
  headers: Record<string, string>;
  /** A trusted repository's own origin: the only one that may be private. */
  trusted: string | undefined;
}

/** Finds a repository's LFS server as Git LFS would. `configured` is the `lfs.url` of its `.lfsconfig`. */
export async function endpointOf(
  context: Context,
  remote: Remote,
  operation: Operation,
  configured: string | undefined,
): Promise<Endpoint> {
  const { address } = remote;
  const elsewhere = configured && /^https?:/.test(configured) ? URL.parse(configured)?.href.replace(/\/+$/, "") : null;
  if (address.kind === "ssh" && !elsewhere) {
    const granted = await authenticate(context, remote, operation);
    if (granted) {
      const { hostname, origin } = new URL(granted.href);
      const trusted = hostname === address.host && !remote.confined ? origin : undefined;
      return { url: granted.href.replace(/\/+$/, ""), headers: granted.header ?? {}, trusted };
    }
  }
  if (elsewhere && address.kind === "path") return { url: elsewhere, headers: {}, trusted: undefined };
  const own = anonymousUrl(address);
  const usual = `${own.href.replace(/(\.git)?$/, ".git")}/info/lfs`;
  const url = elsewhere ?? usual;
  if (new URL(url).origin !== own.origin) return { url, headers: {}, trusted: undefined };
  // Any member can change `.lfsconfig`, and so must not be able to aim the server's login at another repository.
  const strays = ![usual, `${own.href}/info/lfs`].includes(url) && remote.lent;
  const login = strays && context.isTeam?.() ? null : await loginOf(context, remote, own);
  const headers: Endpoint["headers"] = login ? { authorization: `Basic ${Buffer.from(login).toString("base64")}` } : {};
  return { url, headers, trusted: remote.confined ? undefined : own.origin };
}

async function loginOf(context: Context, remote: Remote, url: URL): Promise<string | null> {
  const { address, credential } = remote;
  if (credential) return credential.kind === "token" ? `${usernameFor(address, credential)}:${credential.token}` : null;
  if (remote.confined) return null;
  return context.upstream.withAccess(remote, async (access, folder) => {
    const asking = streamGit(folder, ["credential", "fill"], { ...access, input: `url=${url}\n\n`, timeoutMs: 30_000 });
    // It fails when the server's user has no login for that host.
    const answer = await collect(asking).then(String, () => "");
    const password = /^password=(.*)$/m.exec(answer)?.[1];
    return password ? `${/^username=(.*)$/m.exec(answer)?.[1] ?? ""}:${password}` : null;
  });
}

/** Null when the host does not know the command; Git LFS then tries HTTPS. */
function authenticate(context: Context, remote: Remote, operation: Operation): Promise<Action | null> {
  const { url, path } = remote.address;
  const destination = url.startsWith("ssh://") ? /^ssh:\/\/[^/]+/.exec(url)?.[0] : url.slice(0, -path.length - 1);
  const command = `git-lfs-authenticate ${/^[\w./~-]+$/.test(path) ? path : shellWord(path)} ${operation}`;
  return context.upstream.withAccess(remote, async ({ env }) => {
    try {
      const line = `exec ${env.GIT_SSH_COMMAND} -n -- "$0" "$1"`;
      const { stdout } = await promisify(execFile)("sh", ["-c", line, destination ?? "", command], {
        env: { PATH: process.env.PATH, ...env },
        timeout: 60_000,
        signal: context.closing,
      });
      return Action.parse(JSON.parse(stdout));
    } catch {
      return null;
    }
  });
}
