import type { Credential } from "@deskhand/protocol";
import { collect, GitError, streamGit } from "../core/run.ts";
import { type Access, accessTo, programFor, type Surroundings } from "./access.ts";
import { confine } from "./confine.ts";
import { explain } from "./failures.ts";
import type { RepositoryUrl } from "./url.ts";
import type { Web } from "./web.ts";

export interface Remote {
  address: RepositoryUrl;
  credential: Credential | undefined;
  /** It has no credential of its own. A forge's token or the server's login is used, which opens others too. */
  lent?: boolean;
  /** No administrator has vouched for the address. It must be public, and gets nothing of the server's own. */
  confined?: boolean;
}

interface Line {
  command: "fetch" | "push" | "ls-remote" | "clone";
  flags: string[];
  rest: string[];
  config?: Access["config"];
  timeoutMs?: number;
}

export interface Scratch {
  /** A new folder on the mirrors' file system, removed when `work` ends. */
  inScratch<T>(work: (folder: string) => Promise<T>): Promise<T>;
  closing: AbortSignal;
}

export interface Upstream {
  /** Runs `git <command> <flags> <url> <rest>`. A failure is an `UpstreamError`. */
  git(folder: string, remote: Remote, line: Line): Promise<string>;
  withAccess<T>(remote: Remote, work: (access: Access, folder: string) => Promise<T>): Promise<T>;
}

const TRANSFER_TIMEOUT_MS = 60 * 60_000;

export function createUpstream(surroundings: Surroundings, web: Web, { inScratch, closing }: Scratch): Upstream {
  const withAccess: Upstream["withAccess"] = (remote, work) =>
    inScratch(async (folder) => {
      const { address, credential } = remote;
      const confinement = remote.confined ? await confine(web, remote) : undefined;
      if (address.kind === "path") return work({ config: [], env: { GIT_ALLOW_PROTOCOL: "file" } }, folder);
      return work(await accessTo(address, { credential, confinement, folder }, surroundings), folder);
    });

  return {
    withAccess,
    git: (folder, remote, { command, flags, rest, config = [], timeoutMs = TRANSFER_TIMEOUT_MS }) =>
      withAccess(remote, async (access) => {
        const { kind, url } = remote.address;
        const service = command === "push" ? "receive-pack" : "upload-pack";
        const program = kind === "path" ? [`--${service}=${await programFor(url, service)}`] : [];
        const args = [command, ...flags, ...program, "--", url, ...rest];
        const options = { env: access.env, config: [...access.config, ...config], timeoutMs, signal: closing };
        try {
          return (await collect(streamGit(folder, args, options))).toString();
        } catch (error) {
          if (!(error instanceof GitError)) throw error;
          throw explain(remote, `${error.stderr}\n${error.stdout}`, surroundings.knownHosts);
        }
      }),
  };
}
