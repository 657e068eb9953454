import { messageOf } from "../../../base/errors.ts";
import { findSettings } from "../../../work/projects/queries.ts";
import type { RepositoryRow } from "../../../work/projects/tables.ts";
import type { Context } from "../context/context.ts";
import { KEPT_SPECS_REF, SPECS_BRANCH, SPECS_REF, upstreamRef } from "../core/refs.ts";
import { settle } from "../mirror/settle.ts";
import { withWayOut } from "../upstream/failures.ts";
import { despiteRaces, pushHeld } from "./send.ts";

// Where `helix-specs` goes: upstream, or to a ref of the mirror that no fetch touches. All of it needs `talking` held.

const WAY_OUT =
  `If upstream will not have ${SPECS_BRANCH}, keep it in Deskhand: choose that in Settings → Repositories, ` +
  'or run "deskhand project set PROJECT specs=deskhand".';

export async function keepsSpecs({ db }: Context, { projectId }: RepositoryRow): Promise<boolean> {
  return (await findSettings(db, projectId)).specs === "deskhand";
}

/** Stores a commit that contains what is served. */
export async function storeSpecs(context: Context, repository: RepositoryRow, commit: string): Promise<void> {
  if (await keepsSpecs(context, repository)) return context.mirror(repository.id).setRefs([[KEPT_SPECS_REF, commit]]);
  await pushHeld(context, repository, { commit, branch: SPECS_BRANCH }).catch(withWayOut(WAY_OUT));
}

/** Stores the branch as it is served, unless upstream has this commit of it already. */
export function deliverSpecs(context: Context, repository: RepositoryRow, commit: string): Promise<void> {
  const mirror = context.mirror(repository.id);
  return despiteRaces(context, repository, async () => {
    const upstream = await mirror.resolve(upstreamRef(SPECS_BRANCH));
    if (upstream && (await mirror.contains(upstream, commit))) return;
    await settle(context, repository);
    await storeSpecs(context, repository, (await mirror.resolve(SPECS_REF)) ?? commit);
  });
}

/** Pushes what was kept here, once the project no longer wants it kept. It stays until upstream has it. */
export async function releaseSpecs(context: Context, repository: RepositoryRow): Promise<void> {
  const mirror = context.mirror(repository.id);
  const kept = await mirror.resolve(KEPT_SPECS_REF);
  if (!kept || (await keepsSpecs(context, repository))) return;
  await deliverSpecs(context, repository, kept).catch((error: unknown) => {
    throw new Error(`The plans that were kept in Deskhand are not upstream yet. ${messageOf(error)}`, { cause: error });
  });
  const upstream = await mirror.resolve(upstreamRef(SPECS_BRANCH));
  if (upstream && (await mirror.contains(upstream, kept))) await mirror.setRefs([[KEPT_SPECS_REF, null]]);
  await settle(context, repository);
}
