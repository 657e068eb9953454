import { and, eq, isNull } from "drizzle-orm";
import { installation } from "../../../base/installation/tables.ts";
import { type RepositoryRow, repositories } from "../../../work/projects/tables.ts";
import type { Context } from "../context/context.ts";
import type { Mirror } from "../core/mirror.ts";
import { CLAIM_REF } from "../core/refs.ts";
import { UpstreamError } from "../upstream/failures.ts";
import { fetchHeld } from "./fetcher.ts";

// Installations know nothing of each other, and a repository has many addresses. So upstream itself says which one
// project may use plain names there, in a ref that only the first to ask can create.

interface Claim {
  blob: string;
  installationId: string;
  repositoryId: string;
}

const HEADING = "Deskhand: one project names its branches here plainly, and the others add a mark of their own.";
const MAX_CLAIM_BYTES = 1000;

async function readClaim(mirror: Mirror): Promise<Claim | null> {
  const listing = await mirror.run(["for-each-ref", "--format=%(objectname) %(objectsize)", CLAIM_REF]);
  const [blob, size] = listing.split(/\s/);
  if (!blob) return null;
  const text = Number(size) > MAX_CLAIM_BYTES ? "" : await mirror.run(["cat-file", "-p", blob]);
  const [, installationId = "", repositoryId = ""] = /^installation (\w*)\nrepository (\w+)$/m.exec(text) ?? [];
  return { blob, installationId, repositoryId };
}

/** Says whether a repository's project has the plain names there, and asks upstream for them if nobody does. */
export function createClaimer(context: Context): (repository: RepositoryRow) => Promise<boolean> {
  const { db } = context;
  /** Repositories whose upstream takes no such ref. */
  const refused = new Set<string>();

  /** Made here, for a repository that has since been removed, or whose project has. */
  async function isAbandoned(claim: Claim, here: string | undefined): Promise<boolean> {
    if (claim.installationId !== here) return false;
    const attached = and(eq(repositories.id, claim.repositoryId), isNull(repositories.removedAt));
    return (await db.$count(repositories, attached)) === 0;
  }

  async function stake(repository: RepositoryRow, here: string | undefined, former: Claim | null): Promise<void> {
    const mirror = context.mirror(repository.id);
    const input = `${HEADING}\ninstallation ${here ?? ""}\nrepository ${repository.id}\n`;
    const blob = (await mirror.run(["hash-object", "-w", "--stdin"], { input })).trim();
    try {
      await context.upstream.git(mirror.path, context.remoteOf(repository), {
        command: "push",
        flags: ["--porcelain", `--force-with-lease=${CLAIM_REF}:${former?.blob ?? ""}`],
        rest: [`${blob}:${CLAIM_REF}`],
        timeoutMs: 60_000,
      });
      await mirror.setRefs([[CLAIM_REF, blob]]);
    } catch (error) {
      if (!(error instanceof UpstreamError)) throw error;
      if (error.kind === "refused") refused.add(repository.id);
      if (error.kind === "moved") await fetchHeld(context, repository);
    }
  }

  async function claim(repository: RepositoryRow): Promise<boolean> {
    const mirror = context.mirror(repository.id);
    const found = await readClaim(mirror);
    if (found?.repositoryId === repository.id) return true;
    const here = (await db.select({ id: installation.id }).from(installation))[0]?.id;
    if (refused.has(repository.id) || (found && !(await isAbandoned(found, here)))) return false;
    return mirror.talking(async () => {
      // Another task of the project may have asked meanwhile.
      const unchanged = (await readClaim(mirror))?.blob === found?.blob && !refused.has(repository.id);
      if (unchanged) await stake(repository, here, found);
      return (await readClaim(mirror))?.repositoryId === repository.id;
    });
  }

  return (repository) => {
    const claiming = claim(repository);
    context.background("claim", claiming);
    return claiming.catch(() => false);
  };
}
