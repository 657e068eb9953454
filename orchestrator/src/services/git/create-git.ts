import { setMaxListeners } from "node:events";
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Author, Credential } from "@deskhand/protocol";
import { and, eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { systemNetwork } from "../../base/egress/network.ts";
import { codeOf } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Jobs } from "../../base/jobs/jobs.ts";
import type { Log } from "../../base/log.ts";
import { atMost } from "../../base/patience.ts";
import type { Settings } from "../../base/settings/settings.ts";
import type { Vault } from "../../base/vault.ts";
import { repositoriesOf } from "../../work/projects/queries.ts";
import type { RepositoryRow } from "../../work/projects/tables.ts";
import type { Reporter } from "../../work/threads/reporter.ts";
import type { Context } from "./context/context.ts";
import type { Git } from "./context/git.ts";
import { type Mirror, openMirror } from "./core/mirror.ts";
import { CLAIM_REF, servedRef, upstreamRef } from "./core/refs.ts";
import { runGit, streamGit } from "./core/run.ts";
import { branches } from "./core/tables.ts";
import { baseBranchOf, fetchBranches, makeMirror, survey } from "./mirror/attach.ts";
import { branchesIn, findBase, hasLostBase, wasRenamed } from "./mirror/base-branch.ts";
import { createClaimer } from "./mirror/claim.ts";
import { createFetcher } from "./mirror/fetcher.ts";
import { forkPoint, highestNumber, readFile } from "./mirror/history.ts";
import { settle } from "./mirror/settle.ts";
import { theirHead } from "./mirror/their-head.ts";
import { commitSpecs, deleteUpstream, pushUpstream } from "./pushes/direct.ts";
import { createPusher } from "./pushes/pusher.ts";
import { findBranch, pushesOf } from "./pushes/rows.ts";
import { releaseSpecs } from "./pushes/specs.ts";
import { keepFresh, recover } from "./rounds.ts";
import { createService } from "./service/service.ts";
import { refusedCredential } from "./upstream/failures.ts";
import { createUpstream, type Remote } from "./upstream/upstream.ts";
import { parseRepositoryUrl, type RepositoryUrl } from "./upstream/url.ts";
import { createWeb } from "./upstream/web.ts";

export interface GitDependencies {
  db: Db;
  bus: Bus;
  log: Log;
  jobs: Pick<Jobs, "wake">;
  vault: Vault;
  settings: Pick<Settings, "home" | "fetchSeconds" | "privateHosts" | "proxy">;
  reporter: Reporter;
  author: () => Promise<Author>;
  /** For a trusted repository with no credential of its own: its forge's token. */
  credentialFor?(address: RepositoryUrl): Credential | undefined;
  isTeam?: Context["isTeam"];
  whyNotContinued?: Context["whyNotContinued"];
  /** Where the server user's own git and SSH set-up is found. */
  env?: NodeJS.ProcessEnv;
  /** Before each new try at an upstream that is not answering. */
  retryDelaysMs?: number[];
}

/** A task starts from what the mirror has rather than wait longer. The fetch goes on. */
const PATIENCE_MS = 20_000;
const PATIENCE_WHEN_FAILING_MS = 5000;
const RETRY_DELAYS_MS = [1000, 3000, 10_000, 30_000];

export function createGit(dependencies: GitDependencies): Git {
  const { db, log, jobs, vault, settings, env = process.env, retryDelaysMs = RETRY_DELAYS_MS } = dependencies;
  const everyMs = settings.fetchSeconds * 1000;
  const root = join(settings.home, "mirrors");
  const scratch = join(root, ".tmp");
  const mirrors = new Map<string, Mirror>();
  const running = new Set<Promise<unknown>>();
  const closer = new AbortController();
  const closing = closer.signal;
  setMaxListeners(0, closing);

  const inScratch: Context["inScratch"] = async (work) => {
    await mkdir(scratch, { recursive: true, mode: 0o700 });
    const folder = await mkdtemp(`${scratch}/`);
    try {
      return await work(folder);
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  };
  function remoteAt({ url, trusted }: Pick<RepositoryRow, "url" | "trusted">, given: Credential | undefined): Remote {
    const address = parseRepositoryUrl(url);
    const own = given ?? address.credential;
    if (own || !trusted) return { address, credential: own, confined: !trusted };
    return { address, credential: dependencies.credentialFor?.(address), lent: true };
  }
  const mirrorPath = (id: string) => join(root, `${id}.git`);
  const surroundings = { env, proxy: settings.proxy, knownHosts: join(settings.home, "known_hosts") };
  const web = createWeb(settings, systemNetwork, closing);
  const context: Context = {
    ...dependencies,
    closing,
    inScratch,
    upstream: createUpstream(surroundings, web, { inScratch, closing }),
    web,
    mirror(id) {
      const mirror = mirrors.get(id) ?? openMirror(mirrorPath(id));
      mirrors.set(id, mirror);
      return mirror;
    },
    remoteOf: ({ url, trusted, credential }) =>
      remoteAt(
        { url, trusted },
        credential === null ? undefined : Credential.parse(JSON.parse(vault.open(credential))),
      ),
    background(what, work) {
      const watched = work
        .catch((err: unknown) => closing.aborted || log.warn({ err }, `A background ${what} failed`))
        .finally(() => running.delete(watched));
      running.add(watched);
    },
  };
  const pusher = createPusher(context, { jobs, everyMs, retryDelaysMs });
  const fetcher = createFetcher(context, async (repository) => {
    // Upstream answers again, so what was given up for its silence can go.
    await pusher.retry(and(eq(branches.repositoryId, repository.id), eq(branches.unreachable, true)));
    await releaseSpecs(context, repository);
  });
  const claim = createClaimer(context);
  const mirrorsOf = async (projectId: string) =>
    (await repositoriesOf(db, projectId)).map(({ id }) => context.mirror(id));

  return {
    async attach({ id, url, trusted = true, credential, baseBranch }) {
      const remote = remoteAt({ url, trusted }, credential);
      const base = await makeMirror(context, id, remote, baseBranch).catch((error) => {
        throw codeOf(error) === "repository_refused" ? refusedCredential(remote, { attaching: true }) : error;
      });
      return { url: remote.address.url, baseBranch: base };
    },
    async verify(repository, { credential, baseBranch }) {
      const mirror = context.mirror(repository.id);
      const remote =
        credential === undefined ? context.remoteOf(repository) : remoteAt(repository, credential ?? undefined);
      const found = await survey(context, remote);
      if (baseBranch === undefined) return;
      const base = await baseBranchOf(mirror.path, remote, found, baseBranch);
      await mirror.talking(() => fetchBranches(context, mirror.path, remote, upstreamRef("")));
      await mirror.run(["symbolic-ref", "HEAD", servedRef(base)]);
      await settle(context, repository);
    },
    async detach(id) {
      await rm(mirrorPath(id), { recursive: true, force: true, maxRetries: 5 });
      mirrors.delete(id);
      fetcher.forget(id);
    },

    async refresh(projectId, { since = new Date() } = {}) {
      try {
        const wait = ({ id, problem }: RepositoryRow) =>
          atMost(problem ? PATIENCE_WHEN_FAILING_MS : PATIENCE_MS, fetcher.fetch(id, since.getTime()));
        await Promise.all((await repositoriesOf(db, projectId)).map(wait));
      } catch (err) {
        log.warn({ err }, "Could not refresh a project");
      }
    },
    async highestTaskNumber(projectId) {
      return Math.max(0, ...(await Promise.all((await mirrorsOf(projectId)).map(highestNumber))));
    },
    branchesOf: async (projectId) => (await Promise.all((await mirrorsOf(projectId)).map(branchesIn))).flat(),
    claimNames: async (projectId) =>
      (await Promise.all((await repositoriesOf(db, projectId)).map(claim))).every(Boolean),
    findBase: (repository, asked) => findBase(context.mirror(repository.id), repository, asked),
    defaultBranchOf: async (repository) => (await survey(context, context.remoteOf(repository))).head,
    async isSameRepository(one, other) {
      if (parseRepositoryUrl(one.url).identity === parseRepositoryUrl(other.url).identity) return true;
      const since = Date.now();
      const refsOf = async ({ id }: RepositoryRow) => {
        await atMost(PATIENCE_WHEN_FAILING_MS, fetcher.fetch(id, since));
        return context.mirror(id).refs(upstreamRef(""), CLAIM_REF);
      };
      return isDeepStrictEqual(...(await Promise.all([refsOf(one), refsOf(other)])));
    },
    hasLostBase: ({ id, baseBranch }, branch) => hasLostBase(context.mirror(id), baseBranch, branch),
    wasRenamed: ({ id, baseBranch }, to) => wasRenamed(context.mirror(id), baseBranch, to),

    mirrorPath,
    run: runGit,
    stream: streamGit,
    resolve: ({ id }, commitOrRef) => context.mirror(id).resolve(commitOrRef),
    readFile: ({ id }, commitOrRef, path) => readFile(context.mirror(id), commitOrRef, path),
    forkPoint: ({ id, baseBranch }, commit) => forkPoint(context.mirror(id), baseBranch, commit),
    async headsOf(key) {
      const mirror = context.mirror(key.repositoryId);
      // The ref before the row: a push is recorded as sent before it moves the ref.
      const upstream = await mirror.resolve(upstreamRef(key.name));
      const row = await findBranch(db, key);
      return { own: row?.commit ?? null, theirs: row ? await theirHead(mirror, row, upstream) : upstream };
    },
    commitSpecs: (repository, change) => commitSpecs(context, pusher, repository, change),
    pushUpstream: (repository, commit, branch) => pushUpstream(context, repository, commit, branch),
    deleteUpstream: (repository, branch, commit) => deleteUpstream(context, repository, branch, commit),
    publish: (repository) => settle(context, repository).finally(() => pusher.wake(repository.id)),

    outward: createService(context, pusher),
    pushesOf: (taskIds) => pushesOf(db, taskIds),
    retryPushes: (which) =>
      pusher.retry(
        "taskId" in which ? eq(branches.taskId, which.taskId) : eq(branches.repositoryId, which.repositoryId),
      ),

    jobs: [keepFresh(context, fetcher, everyMs), pusher.sweep],
    async start() {
      await rm(scratch, { recursive: true, force: true, maxRetries: 5 });
      await recover(context, root);
    },
    async close() {
      closer.abort();
      while (running.size > 0) await Promise.all(running);
    },
  };
}
