import { UserError } from "../../../base/errors.ts";
import { type Mirror, mergeBase } from "../core/mirror.ts";
import { FORMER_BASES, isFormerBaseOf, SPECS_REF, servedRef, upstreamRef } from "../core/refs.ts";

const MAX_FILE_BYTES = 8 * 1024 * 1024;

export async function readFile(mirror: Mirror, commitOrRef: string, path: string): Promise<string | null> {
  const commit = await mirror.resolve(commitOrRef);
  if (!commit) return null;
  const entry = await mirror.run(["ls-tree", "--long", "-z", commit, "--", path], {
    env: { GIT_LITERAL_PATHSPECS: "1" },
  });
  const [, id, size, name] = /^100\d{3} blob (\w+) +(\d+)\t([^\0]*)/.exec(entry) ?? [];
  if (!id || name !== path) return null;
  if (Number(size) > MAX_FILE_BYTES) {
    throw new UserError("file_too_large", `${path} is larger than 8 MB, which is too large to show. Make it smaller.`);
  }
  return mirror.run(["cat-file", "blob", id]);
}

export async function forkPoint(mirror: Mirror, baseBranch: string, commit: string): Promise<string | null> {
  // These differ when the base is a working branch whose push is on its way.
  const base = [upstreamRef(baseBranch), servedRef(baseBranch)];
  const refs = await mirror.refs(...base, FORMER_BASES);
  const current = base.flatMap((ref) => refs.get(ref) ?? []);
  const former = [...refs].filter(([ref]) => isFormerBaseOf(baseBranch, ref)).map(([, id]) => id);
  const meet = (heads: string[]) => (heads.length === 0 ? null : mergeBase(mirror, [commit, ...heads]));
  const [fork, older] = await Promise.all([meet(current), meet(former)]);
  // A commit that has merged a force-pushed base in has both lines, and what was removed would land with it. Git would
  // choose between them by date, and could so hide that from the review.
  return older !== null && (fork === null || (await mirror.contains(older, fork))) ? older : fork;
}

export async function highestNumber(mirror: Mirror): Promise<number> {
  const refs = await mirror.refs(upstreamRef("feature"), upstreamRef("feature-*"), SPECS_REF);
  const specs = refs.get(SPECS_REF);
  const plans = specs ? await mirror.run(["ls-tree", "--name-only", "-z", specs, "--", "design/tasks/"]) : "";
  return [...refs.keys(), ...plans.split("\0")]
    .map((name) => /^(?:refs\/upstream\/feature[/-](\d{6})-|design\/tasks\/(\d{6})_)/.exec(name))
    .reduce((highest, match) => Math.max(highest, Number(match?.[1] ?? match?.[2] ?? 0)), 0);
}
