import { UserError } from "../../../base/errors.ts";
import type { RepositoryRow } from "../../../work/projects/tables.ts";
import type { Mirror } from "../core/mirror.ts";
import { FORMER_BASES, isFormerBaseOf, SPECS_BRANCH, servedRef, upstreamRef } from "../core/refs.ts";

export interface Survey {
  branches: string[];
  /** The branch that upstream's HEAD names, if it says. */
  head: string | null;
  format: string;
}

const USUAL = ["main", "master", "trunk", "develop"];

/** Whatever its project's pattern, a working branch has its task's number in six digits. */
const isDeskhands = (branch: string) =>
  branch === SPECS_BRANCH || /^feature[/-]\d{6}-|(?<!\d)00\d{4}(?!\d)/.test(branch);

/** As upstream had them when last seen. */
export async function branchesIn(mirror: Mirror): Promise<string[]> {
  return [...(await mirror.refs(upstreamRef(""))).keys()].map((ref) => ref.slice(upstreamRef("").length));
}

function describeMissing(repository: string, asked: string, code: string[]): string {
  const some = code.slice(0, 10).join(", ") + (code.length > 10 ? ", …" : "");
  return `${repository} has no branch ${JSON.stringify(asked)}. ${some ? `It has: ${some}.` : "It is empty."}`;
}

export function refuseSpecs(branch: string): void {
  if (branch !== SPECS_BRANCH) return;
  throw new UserError("bad_branch", `${SPECS_BRANCH} holds the plans. Choose the branch that holds the code.`);
}

export function chooseBase(repository: string, { branches, head }: Survey, asked?: string): string {
  // A host makes the first branch pushed to an empty repository its default, so Deskhand's own do not count.
  const code = branches.filter((branch) => !isDeskhands(branch));
  if (asked !== undefined) {
    if (branches.includes(asked) || code.length === 0) return asked;
    throw new UserError("branch_not_found", describeMissing(repository, asked, code));
  }
  if (head && !isDeskhands(head) && (code.length === 0 || code.includes(head))) return head;
  return USUAL.find((branch) => code.includes(branch)) ?? code[0] ?? "main";
}

export async function findBase(mirror: Mirror, repository: RepositoryRow, asked: string): Promise<string> {
  const branch = asked.replace(/^refs\/heads\//, "");
  refuseSpecs(branch);
  const branches = await branchesIn(mirror);
  const code = branches.filter((each) => !isDeskhands(each));
  // The first merge makes an empty repository's base branch.
  if (branches.includes(branch) || (code.length === 0 && branch === repository.baseBranch)) return branch;
  const doubt = repository.problem ? ` Deskhand's copy may be out of date. ${repository.problem}` : "";
  throw new UserError("branch_not_found", describeMissing(repository.name, branch, code) + doubt);
}

export async function hasLostBase(mirror: Mirror, base: string, branch: string): Promise<boolean> {
  const refs = await mirror.refs(upstreamRef(base), servedRef(branch), FORMER_BASES);
  if (refs.has(upstreamRef(base)) || refs.has(servedRef(branch))) return false;
  return [...refs.keys()].some((ref) => isFormerBaseOf(base, ref));
}

export async function wasRenamed(mirror: Mirror, from: string, to: string): Promise<boolean> {
  const refs = await mirror.refs(upstreamRef(from), upstreamRef(to), FORMER_BASES);
  const [, last] = [...refs].findLast(([ref]) => isFormerBaseOf(from, ref)) ?? [];
  const head = refs.get(upstreamRef(to));
  return !refs.has(upstreamRef(from)) && last !== undefined && head !== undefined && mirror.contains(head, last);
}
