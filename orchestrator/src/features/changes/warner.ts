import { type ProjectCheck, type Warning, WarningKind } from "@deskhand/protocol";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { Log } from "../../base/log.ts";
import type { Range } from "./diff.ts";
import { scanHistory, scanRange } from "./scan.ts";
import type { Sides } from "./sides.ts";
import { type Finding, groupBy, without } from "./warnings/edit.ts";

/** Never rejects: a diff that cannot be read gives a warning that says so. */
export interface Warner {
  /** About all that a merge would take, and then about what uncommitted work adds to that. */
  ofWork(all: Sides[]): Promise<Warning[]>;
  ofRange(sides: Sides, range: Range): Promise<Warning[]>;
}

const MAX_OF_A_KIND = 20;
const SCANS_AT_ONCE = 2;
const UNREAD: Finding = { kind: "unread", path: "", text: "The changes could not be read for warnings. Try again." };

export function createWarner(log: Log, checksOf: (projectId: string) => Promise<ProjectCheck[]>): Warner {
  const limit = pLimit(SCANS_AT_ONCE);
  // Commits never change, so neither does what is found in them. Callers that ask at once share one scan.
  const cache = new LRUCache<string, Finding[], () => Promise<Finding[]>>({
    max: 200,
    ignoreFetchAbort: true,
    fetchMethod: async (_key, _stale, { context }) => bounded(await limit(context)),
  });
  const once = (key: string, scan: () => Promise<Finding[]>) =>
    cache.forceFetch(key, { context: scan }).catch((err: unknown) => {
      log.warn({ err }, "Could not read a diff for warnings");
      return [UNREAD];
    });

  async function inRange({ objects, repository: { projectId, name, primary } }: Sides, range: Range) {
    const checked = { checks: await checksOf(projectId), repository: { name, primary } };
    return once(JSON.stringify([range.from, range.to, checked]), () => scanRange(objects, range, checked));
  }

  async function inWork(sides: Sides): Promise<Warning[]> {
    const { objects, fork, head } = sides;
    const from = fork ?? (await objects.emptyTree());
    const [committed, whole, history] = await Promise.all([
      inRange(sides, { from, to: head ?? from }),
      inRange(sides, { from, to: sides.to }),
      head === null || head === fork ? [] : once(`history ${fork} ${head}`, () => scanHistory(objects, fork, head)),
    ]);
    const merging = [...new Map([...history, ...committed].map((one) => [placeOf(one), one])).values()];
    return [...warningsOf(sides, merging, false), ...warningsOf(sides, without(whole, merging, placeOf), true)];
  }

  return {
    ofWork: async (all) => (await Promise.all(all.map(inWork))).flat().sort(byKind),
    ofRange: async (sides, range) => warningsOf(sides, await inRange(sides, range), false).sort(byKind),
  };
}

const placeOf = ({ kind, path }: Finding) => `${kind} ${path}`;
const byKind = (a: Finding, b: Finding) => WarningKind.options.indexOf(a.kind) - WarningKind.options.indexOf(b.kind);

const warningsOf = ({ repository }: Sides, found: Finding[], uncommitted: boolean): Warning[] =>
  found.map((finding) => ({ ...finding, repository: repository.name, uncommitted }));

/** The last that is kept of a kind counts the rest. */
function bounded(found: Finding[]): Finding[] {
  return [...groupBy(found, ({ kind }) => kind).values()].flatMap((all) => {
    const kept = all.sort((a, b) => (a.path < b.path ? -1 : 1)).slice(0, MAX_OF_A_KIND);
    const more = all.length - kept.length;
    const rest = ` There ${more === 1 ? "is 1 more warning" : `are ${more} more warnings`} of this kind.`;
    return kept.map((one) => (more > 0 && one === kept.at(-1) ? { ...one, text: one.text + rest } : one));
  });
}
