import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { UserError } from "../../../base/errors.ts";
import type { RepositoryRow } from "../../../work/projects/tables.ts";
import type { Context } from "../context/context.ts";
import { type Mirror, openMirror } from "../core/mirror.ts";
import { servedRef } from "../core/refs.ts";
import { fetchBranches, initBare, survey } from "../mirror/attach.ts";
import { chooseBase } from "../mirror/base-branch.ts";
import { fetchHeld } from "../mirror/fetcher.ts";
import { UpstreamError } from "../upstream/failures.ts";
import type { Remote } from "../upstream/upstream.ts";
import { parseRepositoryUrl, type RepositoryUrl } from "../upstream/url.ts";
import { anonymousUrl, resolveSubmoduleUrl } from "./submodule-url.ts";

/** A repository that a sandbox may read: an attached one, or a submodule. */
export interface Source {
  mirror: Mirror;
  address: RepositoryUrl;
  remote(): Promise<Remote>;
  /**
   * The commits whose `.gitmodules` and `.lfsconfig` count. They are upstream's, never the task's: an address
   * that the agent could write would be a way out of its sandbox.
   */
  commits: string[];
}

export interface Submodules {
  follow(from: Source, names: string[], attached: RepositoryRow[]): Promise<Source>;
}

/** Reads a file in git's config format from a commit. */
export async function configAt(mirror: Mirror, commit: string, file: string): Promise<Map<string, string>> {
  // A missing or malformed file declares nothing.
  const listing = await mirror
    .run(["config", "--no-includes", `--blob=${commit}:${file}`, "--list", "-z"])
    .catch(() => "");
  return new Map([...listing.matchAll(/([^\n\0]+)\n([^\0]*)\0/g)].map(([, key = "", value = ""]) => [key, value]));
}

export function createSubmodules(context: Context): Submodules {
  const mirrors = new Map<string, Mirror>();

  async function declaration({ mirror, commits }: Source, name: string): Promise<{ url: string; pins: string[] }> {
    let url: string | undefined;
    const pins = new Set<string>();
    for (const commit of commits) {
      const config = await configAt(mirror, commit, ".gitmodules");
      const path = config.get(`submodule.${name}.path`);
      if (!path) continue;
      url ??= config.get(`submodule.${name}.url`);
      const pin = /^160000 commit (\w+)/.exec(await mirror.run(["ls-tree", commit, "--", path]))?.[1];
      if (pin) pins.add(pin);
    }
    if (url) return { url, pins: [...pins] };
    const message = "That submodule is not on the base branch upstream, so Deskhand does not fetch it.";
    throw new UserError("submodule_not_found", message, { status: 404 });
  }

  /** Git cannot vet redirects, so they are followed here, and git is then held to the address that answered. */
  async function locate(address: RepositoryUrl): Promise<Remote> {
    const suffix = "/info/refs?service=git-upload-pack";
    const probe = await context.web.send(new URL(anonymousUrl(address).href + suffix), {
      method: "GET",
      headers: { "git-protocol": "version=2" },
    });
    await probe.body.dump();
    if ([401, 403, 404].includes(probe.statusCode)) {
      const message = `${address.url} is private or missing. Attach it to the project, with a credential.`;
      throw new UpstreamError("refused", "repository_refused", message);
    }
    const final = parseRepositoryUrl(probe.url.origin + probe.url.pathname.replace(/\/info\/refs$/, ""));
    return { address: final, credential: undefined, confined: true };
  }

  async function fetchStranger(mirror: Mirror, remote: Remote): Promise<void> {
    if (existsSync(mirror.path)) return fetchBranches(context, mirror.path, remote, servedRef(""));
    const found = await survey(context, remote);
    await context.inScratch(async (folder) => {
      await initBare(folder, found.format, chooseBase(remote.address.name, found));
      await fetchBranches(context, folder, remote, servedRef(""));
      await mkdir(dirname(mirror.path), { recursive: true });
      await rename(folder, mirror.path);
    });
  }

  async function ensure({ mirror, remote, commits }: Source, fetch: () => Promise<void>): Promise<void> {
    const missing = async () => {
      const found = await Promise.all(commits.map((pin) => mirror.resolve(pin)));
      return commits.filter((_, index) => !found[index]);
    };
    const isWhole = async () => existsSync(mirror.path) && (await missing()).length === 0;
    if (await isWhole()) return;
    await mirror.talking(async () => {
      if (await isWhole()) return;
      await fetch();
      // A submodule may be pinned to a commit that is on no branch.
      const rest = (await missing()).map((pin) => `${pin}:refs/pins/${pin}`);
      if (rest.length === 0) return;
      await context.upstream.git(mirror.path, await remote(), { command: "fetch", flags: ["--quiet"], rest });
    });
  }

  return {
    async follow(root, names, attached) {
      let source = root;
      for (const name of names) {
        const { url, pins: commits } = await declaration(source, name);
        const address = resolveSubmoduleUrl(source.address, url);
        const repository = attached.find((row) => parseRepositoryUrl(row.url).identity === address.identity);
        if (repository) {
          const remote = context.remoteOf(repository);
          source = {
            mirror: context.mirror(repository.id),
            address: remote.address,
            commits,
            remote: async () => remote,
          };
          await ensure(source, () => fetchHeld(context, repository));
          continue;
        }
        // Inside the attached repository's mirror, so that it goes when that does.
        const hash = createHash("sha256").update(anonymousUrl(address).href).digest("hex");
        const path = join(root.mirror.path, "modules", `${hash.slice(0, 32)}.git`);
        const mirror = mirrors.get(path) ?? openMirror(path);
        mirrors.set(path, mirror);
        source = { mirror, address, commits, remote: () => locate(address) };
        await ensure(source, async () => fetchStranger(mirror, await locate(address)));
      }
      return source;
    },
  };
}
