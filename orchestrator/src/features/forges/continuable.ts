import type { Db } from "../../base/db/db.ts";
import { conflict, UserError } from "../../base/errors.ts";
import { oneLine } from "../../base/untrusted.ts";
import { pullOn } from "../../services/forges/clients/address.ts";
import type { Pull } from "../../services/forges/clients/client.ts";
import type { Forges } from "../../services/forges/forges.ts";
import { type Git, upstreamRef } from "../../services/git/context/git.ts";
import type { BranchRow } from "../../services/git/core/tables.ts";
import { findSettings } from "../../work/projects/queries.ts";
import type { RepositoryRow } from "../../work/projects/tables.ts";
import { isHttp } from "../../work/projects/urls.ts";
import { matchesGlob } from "./branch-glob.ts";
import { refuseBase } from "./branch-users.ts";
import { isPull, offForge } from "./context.ts";
import { pullRequests } from "./tables.ts";

// What a task pushes reaches upstream unreviewed. So it may continue only a branch that a review still stands after,
// or one that the project has set aside for this.

export interface ContinueNeeds {
  db: Db;
  git: Pick<Git, "refresh" | "findBase" | "resolve" | "forkPoint" | "defaultBranchOf" | "isSameRepository">;
  forges: Pick<Forges, "locate" | "ask">;
}

/** A branch that may be continued, in one repository. */
export interface Continued {
  repository: RepositoryRow;
  baseBranch: string;
  head: string;
  /** Where it left the base branch. */
  fork: string | null;
  pull: Pull | undefined;
}

/** The branch that a person named, outright or by its pull request's address, and the base that goes with it. */
export async function branchAsked(
  { forges }: ContinueNeeds,
  primary: RepositoryRow,
  asked: string,
  base: string | undefined,
): Promise<{ branch: string; base: string | undefined }> {
  if (!isHttp(asked)) return { branch: asked.replace(/^refs\/heads\//, ""), base };
  const place = forges.locate(primary);
  if (!place) throw offForge(primary, "Connect it in Settings → Forges, or name the branch.");
  const named = pullOn(place.forge, asked);
  if (named?.path.toLowerCase() !== place.path.toLowerCase()) {
    throw new UserError(
      "bad_pull_url",
      `That is not the address of a pull request of ${place.path}, the primary repository.`,
    );
  }
  const pull = await forges.ask(place.forge.name, (client) => client.pull(place.path, named.number));
  const name = `The pull request ${primary.name}#${pull.number}`;
  if (pull.state !== "open")
    throw conflict("pull_request_over", `${name} is ${pull.state}, so it cannot be continued.`);
  if (pull.branch === null) throw conflict("pull_request_foreign", `${name} is from a fork, where a task cannot push.`);
  return { branch: pull.branch, base: base ?? pull.base };
}

/** Null if the repository has no such branch. One that it has, and that may not be continued, is refused. */
export async function checkContinuable(
  needs: ContinueNeeds,
  repository: RepositoryRow,
  { branch, base, globs }: { branch: string; base: string | undefined; globs: string[] },
): Promise<Continued | null> {
  const { git, forges } = needs;
  const where = `${branch} of ${repository.name}`;
  const head = await git.resolve(repository, upstreamRef(branch));
  if (head === null && branch !== repository.baseBranch) return null;
  await refuseBase(needs, repository, branch, base);
  if (head === null) return null;

  const place = forges.locate(repository);
  const open = place
    ? await forges.ask(place.forge.name, async (client) => {
        if (await client.isProtected(place.path, branch)) {
          throw conflict(
            "branch_protected",
            `${where} is protected, so a task may not push to it. Use it as the task's base instead.`,
          );
        }
        return (await client.pullsFrom(place.path, branch)).filter(({ state }) => state === "open");
      })
    : [];
  if (open.length === 0 && !globs.some((glob) => matchesGlob(glob, branch))) {
    const [lacks, remedy] = place
      ? ["has no open pull request", "Open one"]
      : ["is on no connected forge that could show a pull request for it", "Connect its forge"];
    throw conflict(
      "branch_not_continuable",
      `${where} ${lacks}, and matches none of the project's patterns. ${remedy}, or add a pattern in Settings → Repositories ("continue-branches" of "deskhand project set").`,
    );
  }

  const pull = choosePull(where, open, base, repository.baseBranch);
  const baseBranch = await git.findBase(repository, pull?.base ?? base ?? repository.baseBranch);
  return { repository, baseBranch, head, pull, fork: await git.forkPoint({ id: repository.id, baseBranch }, head) };
}

/** The same rule at each later push, by what was last seen of the task's pull request. */
export async function whyNotContinued(db: Db, branch: BranchRow, repository: RepositoryRow): Promise<string | null> {
  const [pull] = await db.select().from(pullRequests).where(isPull(branch));
  if (pull?.state !== "closed" && pull?.state !== "merged") return null;
  const { continueBranches } = await findSettings(db, repository.projectId);
  if (continueBranches.some((glob) => matchesGlob(glob, branch.name))) return null;
  const why = `The pull request ${repository.name}#${pull.number} is ${pull.state}, so nobody would review more commits on ${branch.name}.`;
  const reopen = pull.state === "closed" ? "reopen it, " : "";
  return `${why} A person can ${reopen}fork this task, or add the branch to the project's patterns and retry the push.`;
}

/** A branch can have a pull request for each of several bases. */
function choosePull(where: string, open: Pull[], asked: string | undefined, usual: string): Pull | undefined {
  const [only, ...others] = open;
  const chosen = open.find(({ base }) => base === (asked ?? usual));
  if (chosen || !only) return chosen;
  if (asked === undefined && others.length === 0) return only;
  const bases = open.map(({ number, base }) => `${oneLine(base, 250)} (#${number})`).join(", ");
  throw conflict("wrong_base", `The task's base must be that of an open pull request from ${where}: ${bases}.`);
}
