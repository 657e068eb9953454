import { type Assignment, allOf, type CheckpointLimits, type Manifest, type SavedFile } from "@deskhand/protocol/link";
import { bytesOf, textOf } from "../../../shared/byte-strings.ts";
import { ignore } from "../../../shared/failures.ts";
import { openCheckout } from "../../workspace/checkout.ts";
import { damageOf } from "../../workspace/damage.ts";
import { createInheritedTest, revealChanged } from "../../workspace/inherited.ts";
import { readState } from "../../workspace/volume.ts";
import { groupBy } from "../common/groups.ts";
import { hasCode, isWithin, statOf } from "../common/paths.ts";
import type { Upload } from "../common/store.ts";
import { explain, locationOf, type Omission, omissionsOf } from "./admit.ts";
import { type ContentCache, type Contents, createContents } from "./contents.ts";
import { withoutDeletions } from "./deletions.ts";
import { workAtHome } from "./home.ts";
import { createRefReader } from "./refs.ts";
import { createRepositoryScanner, type RepositoryScanner, type Scan } from "./repository.ts";
import { databaseOf, databasesIn, saveDatabase } from "./sqlite.ts";
import { layOver, whyUnusable } from "./unusable.ts";
import { type Found, namesIn, walk, walkWorkTree } from "./walk.ts";

export interface CaptureOptions {
  assignment: Pick<Assignment, "repositories" | "branch" | "planFolder"> & Partial<Pick<Assignment, "startup">>;
  home: string;
  /** The agent's own state, relative to `home`. */
  stateFolders(): string[];
  limits: CheckpointLimits;
}

export interface Captured {
  manifest: Omit<Manifest, "omitted">;
  /** What is left out, by its path from the home folder, and why. */
  omitted: Map<string, string>;
}

export interface Round {
  previous: Manifest | null;
  /** Commits that the mirror turned out not to have. */
  disowned: ReadonlySet<string>;
  /** No one asked for this save, so a command may be half-way through. */
  isRoutine: boolean;
  /** Given a way to read the agent's state, before anything else is looked at. What it returns is what is saved. */
  takeState?(read: () => Promise<SavedFile[]>, previous: Manifest | null): Promise<SavedFile[]>;
}

export type Capture = (upload: Upload, round: Round) => Promise<Captured>;

type Scanned = Scan & { path: string; name: string | null };

/** Describes the sandbox's work, sending what the store lacks of it. It remembers enough to be quick the next time. */
export function createCapture({ assignment, limits, stateFolders, ...options }: CaptureOptions): Capture {
  const home = bytesOf(options.home);
  const readSpecsRefs = createRefReader(`${home}/specs`);
  const scanners = new Map<string, RepositoryScanner>();
  const cacheFolder = `${options.home}/.cache/deskhand/checkpoints`;
  /** The repositories whose deletions the last save held back. */
  const heldBack = new Set<string>();
  let isInherited: ((file: Found) => boolean) | undefined;
  let cache: ContentCache = new Map();

  function scannerFor(path: string, name: string | null, baseBranch: string | null): RepositoryScanner {
    const scanner = createRepositoryScanner({
      root: `${home}/${path}`,
      indexCopy: `${cacheFolder}/${scanners.size}.index`,
      workingBranch: name === null || assignment.branch === null ? null : bytesOf(assignment.branch),
      baseBranch,
      maxPackBytes: limits.packBytes,
    });
    scanners.set(path, scanner);
    return scanner;
  }

  const attached = assignment.repositories.map(({ name, baseBranch }) => {
    const path = `repos/${bytesOf(name)}`;
    return { name, path, scanner: scannerFor(path, name, bytesOf(baseBranch)) };
  });

  async function scanPlan(): Promise<{ base: string | null; files: Found[] } | null> {
    if (assignment.planFolder === null) return null;
    const root = `${home}/specs/${bytesOf(assignment.planFolder)}`;
    const files = await walk(root, namesIn(root) ?? []);
    const refs = statOf(`${home}/specs/.git/HEAD`) && (await readSpecsRefs(`${home}/specs/.git`));
    return { base: refs?.get("refs/remotes/origin/helix-specs") ?? null, files };
  }

  /** The files of repositories that git cannot describe. The project's own are ignored only while `.git` says so. */
  async function findLoose(paths: string[]): Promise<Found[]> {
    if (paths.length === 0) return [];
    const found: Found[][] = [];
    for (const path of paths) found.push(await walkWorkTree(home, path, `${cacheFolder}/empty.git`));
    const primary = assignment.repositories.find(({ primary }) => primary) ?? assignment.repositories[0];
    const written = (await readState(options.home))?.files.map((path) => bytesOf(`repos/${primary?.name}/${path}`));
    return found.flat().filter(({ path }) => !written?.includes(path));
  }

  return async (upload, { previous, disowned, isRoutine, takeState }) => {
    const omitted = new Map<string, string>();
    /** Repositories that are saved as plain files. */
    const unusable: string[] = [];

    async function scanTree(scanner: RepositoryScanner, path: string, name: string | null): Promise<Scanned[]> {
      function giveUp(reason: string): Scanned[] {
        const why = `${reason}, so only its files and its last saved commits are kept`;
        if (statOf(`${home}/${path}/.git`)) omitted.set(`${path}/.git`, why);
        unusable.push(path);
        return [];
      }
      if (name !== null && damageOf(textOf(`${home}/${path}`))) return giveUp("it is not the one that was cloned");
      // If git fails here, the scan says why.
      if (name !== null)
        await revealChanged(openCheckout(textOf(`${home}/${path}`), "", options.home), options.home).catch(ignore);
      let scan: Scan;
      try {
        scan = await scanner.scan(upload, disowned);
      } catch (error) {
        const reason = whyUnusable(error, `${home}/${path}`, limits);
        if (reason === null) throw error;
        return giveUp(reason);
      }
      const scanned: Scanned[] = [{ ...scan, path, name }];
      for (const submodule of scan.submodules) {
        const inner = `${path}/${submodule}`;
        const known = scanners.get(inner) ?? scannerFor(inner, null, (await scanner.clones(submodule)) ? "HEAD" : null);
        scanned.push(...(await scanTree(known, inner, null)));
      }
      return scanned;
    }

    const contents = createContents(upload, cache);
    const savedBefore = () => locationsIn(previous, home);
    const state = await walk(home, stateFolders().map(bytesOf));
    const readState = () =>
      saveFiles(contents, state, omissionsOf({ vital: state, others: [], savedBefore }, limits), previous?.files ?? []);
    const taken = await takeState?.(readState, previous);

    const [trees, plan, folders] = await allOf([
      allOf(attached.map(({ scanner, path, name }) => scanTree(scanner, path, name))),
      scanPlan(),
      walk(
        home,
        workAtHome(home, assignment.startup?.script ?? "", (path) => scanners.has(path)),
      ),
    ]);
    const scanned = trees.flat();
    const nested = scanned.flatMap(({ path, nested }) => nested.map((inner) => `${path}/${inner}`));
    isInherited ??= createInheritedTest(options.home);
    const own = folders.filter((file) => !isInherited?.(file));
    const others = [...(await findLoose(unusable.sort())), ...(await walk(home, nested)), ...own];

    const left = omissionsOf(
      {
        vital: [plan?.files ?? [], state, ...scanned.map(({ gitFiles }) => gitFiles)].flat(),
        others: [...scanned.flatMap(({ files }) => files), ...others],
        savedBefore,
      },
      limits,
    );
    const save = (found: Found[], earlier: SavedFile[] = []) => saveFiles(contents, found, left, earlier);

    const repositories = [];
    for (const { saved, path, name, files, gitFiles } of scanned) {
      const earlier = previous?.repositories.find((one) => one.path === path);
      const now = { path, name, ...saved, files: await save(files, earlier?.files), gitFiles: await save(gitFiles) };
      const mayWait = !heldBack.delete(path) && isRoutine;
      const wary = mayWait && earlier ? withoutDeletions(`${home}/${path}`, now, earlier) : null;
      if (wary) heldBack.add(path);
      repositories.push(wary ?? now);
    }
    const files = [...(taken ?? (await save(state, previous?.files))), ...(await save(others, previous?.files))];
    const earlier = (previous?.repositories ?? []).filter(({ path }) => unusable.some((top) => isWithin(path, top)));
    // A repository comes before its submodules.
    const byOwner = groupBy(files, (file) => earlier.findLast(({ path }) => file.path.startsWith(`${path}/`)));
    const kept = earlier.map((saved) => {
      const inside = (file: SavedFile) => ({ ...file, path: file.path.slice(saved.path.length + 1) });
      return layOver(saved, (byOwner.get(saved) ?? []).map(inside));
    });
    const lostPlan = plan?.files.length === 0 && damageOf(`${options.home}/specs`) !== null;
    const manifest = {
      version: 1 as const,
      repositories: [...repositories, ...kept].sort((a, b) => (a.path < b.path ? -1 : 1)),
      plan: lostPlan ? (previous?.plan ?? null) : plan && { base: plan.base, files: await save(plan.files) },
      files: byOwner.get(undefined) ?? [],
    };
    cache = contents.after;
    for (const [file, omission] of left)
      omitted.set(locationOf(file).slice(home.length + 1), explain(omission, limits));
    return { manifest, omitted };
  };
}

/** Adds to `left` what turns out to be impossible to save. `earlier` is the same list in the last checkpoint. */
async function saveFiles(
  contents: Contents,
  found: Found[],
  left: Map<Found, Omission>,
  earlier: SavedFile[],
): Promise<SavedFile[]> {
  const admitted = found.filter((file) => !left.has(file));
  const databases = databasesIn(admitted);
  const saved: SavedFile[] = [];
  for (const file of admitted) {
    try {
      if (databases.has(file.path)) {
        const parts = await saveDatabase(contents, file);
        if (parts === null) left.set(file, "busy");
        saved.push(...(parts ?? earlier.filter(({ path }) => databaseOf(path) === file.path)));
      } else if (!databases.has(databaseOf(file.path))) {
        const one = await contents.save(file);
        if (one) saved.push(one);
      }
    } catch (error) {
      if (!hasCode(error, "EACCES")) throw error;
      left.set(file, "unreadable");
    }
  }
  return saved;
}

function locationsIn(manifest: Manifest | null, home: string): Set<string> {
  const within = (root: string, files: SavedFile[]) => files.map(({ path }) => locationOf({ root, path }));
  const inRepositories = manifest?.repositories.flatMap(({ path, files }) => within(`${home}/${path}`, files)) ?? [];
  return new Set([...within(home, manifest?.files ?? []), ...inRepositories]);
}
