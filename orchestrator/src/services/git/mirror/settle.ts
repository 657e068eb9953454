import { eq } from "drizzle-orm";
import { type RepositoryRow, repositories } from "../../../work/projects/tables.ts";
import { pinnedBases } from "../../../work/tasks/repositories.ts";
import type { Context } from "../context/context.ts";
import type { Mirror } from "../core/mirror.ts";
import {
  FORMER_BASES,
  formerBaseRef,
  KEPT_SPECS_REF,
  REPLACED,
  SEEN,
  SPECS_BRANCH,
  SPECS_REF,
  servedRef,
  upstreamRef,
  workRef,
} from "../core/refs.ts";
import { joinSpecs } from "./commits.ts";
import { followOwner, type Held, heldIn } from "./held.ts";
import { seenHeads } from "./removed.ts";
import { fixedHead } from "./their-head.ts";

type Refs = Map<string, string>;

const MAX_FORMER_BASES = 200;

export function settle(context: Context, repository: RepositoryRow): Promise<void> {
  return context.mirror(repository.id).serving(() => settleHeld(context, repository));
}

/**
 * Derives the served and working refs from upstream's refs and the `branches` rows. Nothing else writes them,
 * so running this again mends whatever a kill interrupted. The caller holds `serving`.
 */
export async function settleHeld(context: Context, given: RepositoryRow): Promise<void> {
  // The caller may have it as one task pinned it.
  const [repository = given] = await context.db.select().from(repositories).where(eq(repositories.id, given.id));
  const mirror = context.mirror(repository.id);
  // Rows before refs: the pusher writes them the other way round, so a landed push is never missed in both.
  const rows = await heldIn(context, repository);
  const [now, kept] = await Promise.all([
    mirror.refs(upstreamRef(""), servedRef(""), workRef(""), FORMER_BASES, REPLACED, SEEN),
    mirror.resolve(KEPT_SPECS_REF),
  ]);

  const wanted: Refs = new Map();
  for (const [ref, id] of now) {
    if (ref.startsWith(upstreamRef(""))) wanted.set(servedRef(ref.slice(upstreamRef("").length)), id);
  }
  const plans = kept ? [kept] : [];
  for (const held of rows) {
    const { branch } = held;
    if (branch.name !== SPECS_BRANCH) {
      await followOwner(context, held, now.get(upstreamRef(branch.name)));
      await placeWork(mirror, now, wanted, held);
      for (const [ref, id] of await seenHeads(mirror, now, held)) wanted.set(ref, id);
    } else if (branch.state && branch.commit) plans.push(branch.commit);
  }
  if (plans.length > 0) serve(wanted, SPECS_REF, await specsHead(context, mirror, now, plans));
  const bases = new Set([repository.baseBranch, ...(await pinnedBases(context.db, repository.id))]);
  for (const [ref, id] of await formerBases(mirror, now, wanted, bases)) wanted.set(ref, id);

  const changes = [...new Set([...now.keys(), ...wanted.keys()])]
    .filter((ref) => !ref.startsWith(upstreamRef("")) && now.get(ref) !== wanted.get(ref))
    .map((ref): [string, string | null] => [ref, wanted.get(ref) ?? null]);
  await mirror.setRefs(changes);

  const moved = new Set(changes.map(([ref]) => ref));
  const specsMoved = moved.has(SPECS_REF);
  const baseMoved = moved.has(servedRef(repository.baseBranch));
  if (baseMoved || (repository.primary && specsMoved)) {
    context.bus.publish({ type: "changed", topic: "startup", id: repository.projectId });
  }
  for (const { branch, stage } of rows) {
    const id = branch.taskId;
    if (branch.name === SPECS_BRANCH) {
      if (specsMoved && stage !== "done") context.bus.publish({ type: "changed", topic: "plan", id });
    } else if (moved.has(workRef(branch.name))) context.bus.publish({ type: "changed", topic: "changes", id });
  }
}

async function placeWork(mirror: Mirror, now: Refs, wanted: Refs, held: Held): Promise<void> {
  const { branch, stage, continuedFrom } = held;
  const { name, commit } = branch;
  const upstream = now.get(upstreamRef(name)) ?? null;
  if (stage === "done" && !branch.state) {
    const last = commit ?? continuedFrom;
    if (last) wanted.set(workRef(name), now.get(workRef(name)) ?? last);
    return;
  }
  for (const id of branch.replaced) wanted.set(`${REPLACED}${name}/${id}`, id);
  if (!commit && continuedFrom) {
    // What the branch has would land even if the task added nothing.
    const head = upstream ?? continuedFrom;
    wanted.set(workRef(name), head);
    return serve(wanted, servedRef(name), head);
  }
  if (!commit) {
    // Served before its first push, so that a plain `git pull` finds it.
    if (!upstream && branch.start) serve(wanted, servedRef(name), branch.start);
    return;
  }
  const fixed = await fixedHead(mirror, branch, upstream, held);
  if (!upstream || !fixed || (await mirror.contains(commit, fixed))) {
    wanted.set(workRef(name), commit);
    serve(wanted, servedRef(name), commit);
  } else {
    // Upstream's head stays served, for the agent to pull.
    wanted.set(workRef(name), (await mirror.contains(upstream, commit)) ? upstream : commit);
  }
}

/** Git cannot hold both `feature` and `feature/x`, and a task needs its own branch more than the other. */
function serve(wanted: Refs, ref: string, id: string): void {
  if (!wanted.has(ref)) {
    for (const other of wanted.keys()) {
      if (ref.startsWith(`${other}/`) || other.startsWith(`${ref}/`)) wanted.delete(other);
    }
  }
  wanted.set(ref, id);
}

async function specsHead(context: Context, mirror: Mirror, now: Refs, plans: string[]): Promise<string> {
  // What was served comes first: it has the earlier merges, and sandboxes have built on it.
  const parts = [now.get(upstreamRef(SPECS_BRANCH)), now.get(SPECS_REF), ...plans];
  let head = "";
  for (const part of new Set(parts)) {
    if (part) head = head ? await joinSpecs(context, mirror, head, part) : part;
  }
  return head;
}

async function formerBases(mirror: Mirror, now: Refs, wanted: Refs, bases: Set<string>): Promise<Refs> {
  const kept = [...now].filter(([ref]) => ref.startsWith(FORMER_BASES));
  for (const base of bases) {
    const was = now.get(servedRef(base));
    // A base that is a working branch is served ahead of upstream.
    const is = wanted.get(servedRef(base)) ?? now.get(upstreamRef(base));
    if (was && !(is && (await mirror.contains(is, was)))) kept.push([formerBaseRef(base, Date.now()), was]);
  }
  return new Map(kept.slice(-MAX_FORMER_BASES));
}
