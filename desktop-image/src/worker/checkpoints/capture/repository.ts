import { readFileSync } from "node:fs";
import type { SavedRepository } from "@deskhand/protocol/link";
import { raw } from "../../../shared/byte-strings.ts";
import { git, gitFolderOf, isGone, statOf } from "../common/paths.ts";
import type { Upload } from "../common/store.ts";
import { type History, HistoryTooLarge, saveHistory, type Wanted } from "./history.ts";
import { createStatusReader } from "./index-copy.ts";
import { createRefReader, type Refs } from "./refs.ts";
import { GITLINK } from "./status.ts";
import { type Found, findFiles, walk } from "./walk.ts";

export interface RepositoryOptions {
  root: string;
  /** Where to keep the copy of its index. */
  indexCopy: string;
  workingBranch: string | null;
  /** The branch of `origin` that it was cloned at. Null when a new sandbox would not have a clone of it. */
  baseBranch: string | null;
  maxPackBytes: number;
}

export interface Scan {
  saved: Omit<SavedRepository, "path" | "name" | "files" | "gitFiles">;
  files: Found[];
  gitFiles: Found[];
  submodules: string[];
  /** Repositories inside it that keep their own `.git` folder. */
  nested: string[];
}

export interface RepositoryScanner {
  /** `disowned` are commits that the mirror turned out not to have. */
  scan(upload: Upload, disowned: ReadonlySet<string>): Promise<Scan>;
  /** Whether a fresh clone comes with this submodule. */
  clones(submodule: string): Promise<boolean>;
}

const SETTINGS = ["config", "info/exclude", "info/attributes"];
const IN_PROGRESS = [
  ...["MERGE_HEAD", "MERGE_MODE", "MERGE_MSG", "MERGE_AUTOSTASH", "SQUASH_MSG"],
  ...["CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD", "sequencer", "rebase-merge", "rebase-apply"],
  ...["BISECT_START", "BISECT_LOG", "BISECT_TERMS", "BISECT_NAMES"],
];
const MAX_STATE_FILE_BYTES = 1024 * 1024;

export function createRepositoryScanner(options: RepositoryOptions): RepositoryScanner {
  const { root, workingBranch, baseBranch } = options;
  const readStatus = createStatusReader(root, options.indexCopy);
  const readRefs = createRefReader(root, baseBranch !== null);
  let ownFolder: string | undefined;
  let refs: Refs = new Map();
  let last: { key: string; history: History | HistoryTooLarge } | undefined;

  async function historyOf(gitFolder: string, wanted: Wanted, upload: Upload): Promise<History> {
    const key = JSON.stringify(wanted);
    const isStored = (history: History | Error) =>
      history instanceof Error || (history.pack?.chunks ?? []).every(upload.has);
    if (last?.key !== key || !isStored(last.history)) {
      const saving = saveHistory({ root, gitFolder }, wanted, upload, options.maxPackBytes);
      last = {
        key,
        history: await saving.catch((error) => (error instanceof HistoryTooLarge ? error : Promise.reject(error))),
      };
    }
    if (last.history instanceof Error) throw last.history;
    return last.history;
  }

  return {
    async scan(upload, disowned) {
      if (ownFolder === undefined || !statOf(ownFolder)) ownFolder = await gitFolderOf(root);
      const gitFolder = ownFolder;
      const status = await readStatus(gitFolder);
      refs = await readRefs(gitFolder);
      const { head, branch, staged, intended } = status;

      const local = new Map([...refs].filter(([name]) => !name.startsWith("refs/remotes/")));
      // The agent may have committed since the status was read, and the files go with the status.
      if (branch !== null && head !== null) local.set(`refs/heads/${branch}`, head);
      const inProgress = await walk(gitFolder, IN_PROGRESS);
      const state = [
        ...inProgress,
        ...(await walk(gitFolder, ["logs/refs/stash", ...(inProgress[0] ? ["ORIG_HEAD"] : [])])),
      ];
      const remote = [...refs].filter(([name]) => baseBranch !== null && name.startsWith("refs/remotes/"));
      const idsOf = (kinds: RegExp) => [...local].filter(([name]) => kinds.test(name)).map(([, id]) => id);
      const wanted = {
        commits: [...(head === null ? [] : [head]), ...idsOf(/^refs\/(heads|stash)/)],
        labels: idsOf(/^refs\/(tags|notes)/),
        mentioned: state.flatMap(idsIn),
        blobs: staged.filter(({ mode }) => Number(mode) !== 0 && mode !== GITLINK).map(({ id }) => id),
        shared: await sharedAmong(
          root,
          remote.map(([, commit]) => commit),
          disowned,
        ),
      };
      const { bases, pack, lfs } = await historyOf(gitFolder, wanted, upload);

      const files = await findFiles(root, new Set([...status.present, ...status.unwatched]));
      const present = new Set(files.map(({ path }) => path));
      const inner = [...new Set([...status.gitlinks, ...status.nested])].filter((path) =>
        statOf(`${root}/${path}/.git`),
      );
      const isSubmodule = (path: string) => status.gitlinks.includes(path) && statOf(`${root}/${path}/.git`)?.isFile();
      const gone = status.present.filter((path) => !present.has(path) && !statOf(`${root}/${path}`));
      return {
        saved: {
          head,
          branch,
          refs: Array.from(local, ([name, commit]) => ({ name, commit })),
          pushed: refs.get(`refs/remotes/origin/${workingBranch}`) ?? null,
          bases,
          pack,
          staged,
          intended,
          deleted: [...status.deleted.filter((path) => !present.has(path)), ...gone],
        },
        files,
        gitFiles: [...state, ...(await findFiles(gitFolder, [...SETTINGS, ...lfs]))],
        submodules: inner.filter(isSubmodule),
        nested: inner.filter((path) => !isSubmodule(path)),
      };
    },

    async clones(submodule) {
      const base = refs.get(`refs/remotes/origin/${baseBranch}`);
      if (baseBranch === null || base === undefined) return false;
      const listed = await git(root, ["ls-tree", "-r", "-d", "-z", base]);
      return listed.split("\0").some((entry) => entry.startsWith(GITLINK) && entry.endsWith(`\t${submodule}`));
    },
  };
}

/** A commit that the mirror lacks makes all that follow it doubtful too. */
async function sharedAmong(root: string, remote: string[], disowned: ReadonlySet<string>): Promise<string[]> {
  let shared = [...new Set(remote)];
  for (const commit of disowned) {
    const args = ["for-each-ref", "--format=%(objectname)", "--contains", commit, "refs/remotes/origin"];
    // It fails when the commit is another repository's.
    const tainted = await git(root, args).catch(() => "");
    shared = shared.filter((candidate) => !tainted.includes(candidate));
  }
  return shared;
}

function idsIn({ root, path, stat }: Found): string[] {
  if (!stat?.isFile() || stat.size > MAX_STATE_FILE_BYTES) return [];
  try {
    return readFileSync(raw(`${root}/${path}`), "latin1").match(/\b[0-9a-f]{40}([0-9a-f]{24})?\b/g) ?? [];
  } catch (error) {
    if (isGone(error)) return [];
    throw error;
  }
}
