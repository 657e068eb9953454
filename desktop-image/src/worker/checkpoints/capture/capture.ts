import { type Assignment, allOf, type CheckpointLimits, type Manifest, type SavedFile } from "@deskhand/protocol/link";
import { GitError } from "../../workspace/run-git.ts";
import { bytesOf, hasCode, statOf } from "../common/paths.ts";
import type { Upload } from "../common/store.ts";
import { explain, megabytes, type Omission, omissionsOf } from "./admit.ts";
import { type ContentCache, type Contents, createContents } from "./contents.ts";
import { HistoryTooLarge } from "./history.ts";
import { createRefReader } from "./refs.ts";
import { createRepositoryScanner, type RepositoryScanner, type Scan } from "./repository.ts";
import { databaseOf, databasesIn, saveDatabase } from "./sqlite.ts";
import { type Found, namesIn, walk } from "./walk.ts";

export interface CaptureOptions {
  assignment: Pick<Assignment, "repositories" | "branch" | "planFolder">;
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

export type Capture = (upload: Upload, previous: Manifest | null, disowned: ReadonlySet<string>) => Promise<Captured>;

type Scanned = Scan & { path: string; name: string | null };

const FOLDERS = ["outputs", "scratch", "inputs"];

/** Describes the sandbox's work, sending what the store lacks of it. It remembers enough to be quick the next time. */
export function createCapture({ assignment, limits, stateFolders, ...options }: CaptureOptions): Capture {
  const home = bytesOf(options.home);
  const readSpecsRefs = createRefReader(`${home}/specs`);
  const scanners = new Map<string, RepositoryScanner>();
  let cache: ContentCache = new Map();

  function scannerFor(path: string, name: string | null, baseBranch: string | null): RepositoryScanner {
    const scanner = createRepositoryScanner({
      root: `${home}/${path}`,
      indexCopy: `${options.home}/.cache/deskhand/checkpoints/${scanners.size}.index`,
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

  return async (upload, previous, disowned) => {
    const omitted = new Map<string, string>();
    /** Repositories that are saved as plain files. */
    const unusable: string[] = [];

    async function scanTree(scanner: RepositoryScanner, path: string, name: string | null): Promise<Scanned[]> {
      let scan: Scan;
      try {
        scan = await scanner.scan(upload, disowned);
      } catch (error) {
        const reason = whyUnusable(error, `${home}/${path}`, limits);
        if (reason === null) throw error;
        omitted.set(`${path}/.git`, `${reason}, so only its files and its last saved commits are kept`);
        unusable.push(path);
        return [];
      }
      const scanned: Scanned[] = [{ ...scan, path, name }];
      for (const submodule of scan.submodules) {
        const inner = `${path}/${submodule}`;
        const known = scanners.get(inner) ?? scannerFor(inner, null, (await scanner.clones(submodule)) ? "HEAD" : null);
        scanned.push(...(await scanTree(known, inner, null)));
      }
      return scanned;
    }

    const strays = (namesIn(`${home}/repos`) ?? [])
      .map((name) => `repos/${name}`)
      .filter((path) => !scanners.has(path));
    const [trees, plan, state, folders] = await allOf([
      allOf(attached.map(({ scanner, path, name }) => scanTree(scanner, path, name))),
      scanPlan(),
      walk(home, stateFolders().map(bytesOf)),
      walk(home, [...FOLDERS, ...strays]),
    ]);
    const scanned = trees.flat();
    const nested = scanned.flatMap(({ path, nested }) => nested.map((inner) => `${path}/${inner}`));
    const ownGit = (file: Found) => unusable.some((path) => file.path.startsWith(`${path}/.git/`));
    const others = [
      ...state,
      ...(await walk(home, [...unusable.sort(), ...nested])).filter((file) => !ownGit(file)),
      ...folders,
    ];

    const byWorth = [plan?.files ?? [], state, ...scanned.flatMap((scan) => [scan.gitFiles, scan.files]), others];
    const left = omissionsOf([...new Set(byWorth.flat())], limits);
    const contents = createContents(upload, cache);
    const save = (found: Found[], earlier: SavedFile[] = []) => saveFiles(contents, found, left, earlier);

    const repositories = [];
    for (const { saved, path, name, files, gitFiles } of scanned) {
      const earlier = previous?.repositories.find((one) => one.path === path)?.files;
      repositories.push({ path, name, ...saved, files: await save(files, earlier), gitFiles: await save(gitFiles) });
    }
    const kept = (previous?.repositories ?? []).filter(({ path }) => unusable.includes(path));
    const manifest = {
      version: 1 as const,
      repositories: [...repositories, ...kept].sort((a, b) => (a.path < b.path ? -1 : 1)),
      plan: plan && { base: plan.base, files: await save(plan.files) },
      files: await save(others, previous?.files),
    };
    cache = contents.after;
    for (const [{ root, path }, omission] of left) {
      omitted.set(`${root}/${path}`.slice(home.length + 1), explain(omission, limits));
    }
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

/** Null for a failure that may pass. */
function whyUnusable(error: unknown, root: string, limits: CheckpointLimits): string | null {
  if (error instanceof HistoryTooLarge)
    return `its unpushed commits and staged files are over ${megabytes(limits.packBytes)}`;
  if (!statOf(`${root}/.git`)) return "it is gone";
  const isBroken =
    error instanceof GitError &&
    /not a git repository|index file|bad config|bad object HEAD|filter .*failed/.test(error.stderr);
  return isBroken ? "git cannot read it" : null;
}
