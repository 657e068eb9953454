import { join } from "node:path";
import type { Author } from "@deskhand/protocol";
import {
  type Git,
  GitError,
  type GitStream,
  type RunOptions,
  type StreamOptions,
} from "../../services/git/context/git.ts";

/** With conflicts, the tree holds their markers. */
export interface Merged {
  tree: string;
  conflicts: string[] | null;
}

interface CommitDetails {
  message: string;
  author: Author;
  /** For a commit that is made again: when it was written, in git's raw form, and who makes it now. */
  date?: string | undefined;
  committer?: Author;
}

/** A mirror's objects, and perhaps some of one task's own beside them. Refs are never written through it. */
export interface Objects {
  run(args: string[], options?: RunOptions): Promise<string>;
  stream(args: string[], options?: StreamOptions): GitStream;
  has(id: string): Promise<boolean>;
  contains(commit: string, ancestor: string): Promise<boolean>;
  mergeBase(commits: string[]): Promise<string | null>;
  treeOf(commit: string): Promise<string>;
  /** In UTF-8, and untrimmed. The body is what follows the subject. */
  messageOf(commit: string, part: "whole" | "body"): Promise<string>;
  emptyTree(): Promise<string>;
  /** With no author, the same tree and parents always give the same commit. */
  commit(tree: string, parents: string[], details?: CommitDetails): Promise<string>;
  merge(ours: string, theirs: string): Promise<Merged>;
  /** A tree with the changes from `ancestor` to `theirs`, whatever history the tree has. */
  mergeFrom(ancestor: string | null, tree: string, theirs: string): Promise<Merged>;
  /** Those of `paths` in which a line matches. */
  grep(commit: string, pattern: string, paths: string[]): Promise<string[]>;
}

/** New objects go to the first of `folders`, or with none, to the mirror. */
export function openObjects(git: Git, repositoryId: string, folders: string[] = []): Objects {
  const mirror = git.mirrorPath(repositoryId);
  const [own, ...others] = folders;
  const alternates = [join(mirror, "objects"), ...others].map((path) => JSON.stringify(path)).join(":");
  const env = own === undefined ? {} : { GIT_OBJECT_DIRECTORY: own, GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates };
  const stream: Objects["stream"] = (args, options) =>
    git.stream(mirror, args, { ...options, env: { ...env, ...options?.env } });
  const run: Objects["run"] = (args, options) =>
    git.run(mirror, args, { ...options, env: { ...env, ...options?.env } });
  const line = async (args: string[], options?: RunOptions) => (await run(args, options)).trim();
  const orNull = (error: unknown) => (error instanceof GitError && error.exitCode === 1 ? null : Promise.reject(error));

  const objects: Objects = {
    run,
    stream,
    has: async (id) => !(await line(["cat-file", "--batch-check"], { input: `${id}^{tree}\n` })).endsWith("missing"),
    contains: async (commit, ancestor) =>
      commit === ancestor || (await line(["merge-base", "--is-ancestor", ancestor, commit]).catch(orNull)) !== null,
    mergeBase: (commits) => line(["merge-base", ...commits]).catch(orNull),
    treeOf: (commit) => line(["rev-parse", "--verify", `${commit}^{tree}`]),
    messageOf(commit, part) {
      const format = part === "whole" ? "--format=%B" : "--format=%b";
      return run(["rev-list", "--max-count=1", "--no-commit-header", "--encoding=UTF-8", format, commit]);
    },
    emptyTree: () => line(["hash-object", "-t", "tree", "--stdin"], { input: "" }),

    commit(tree, parents, details) {
      const author = details?.author ?? { name: "Deskhand", email: "deskhand@localhost" };
      const roles = Object.entries({ AUTHOR: author, COMMITTER: details?.committer ?? author });
      const identity = roles.flatMap(([role, { name, email }]) => [
        [`GIT_${role}_NAME`, name],
        [`GIT_${role}_EMAIL`, email],
        ...(details ? [] : [[`GIT_${role}_DATE`, "2000-01-01T00:00:00Z"]]),
      ]);
      return line(["commit-tree", tree, ...parents.flatMap((parent) => ["-p", parent])], {
        env: { ...Object.fromEntries(identity), ...(details?.date && { GIT_AUTHOR_DATE: `@${details.date}` }) },
        input: `${details?.message.replaceAll("\0", "") ?? "Uncommitted work"}\n`,
      });
    },

    async merge(ours, theirs) {
      const options = ["--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories"];
      try {
        return { tree: (await run(["merge-tree", ...options, ours, theirs])).replace(/\0.*/s, ""), conflicts: null };
      } catch (error) {
        if (!(error instanceof GitError && error.exitCode === 1)) throw error;
        const [tree, ...conflicts] = error.stdout.split("\0").filter(Boolean);
        if (tree === undefined) throw error;
        return { tree, conflicts };
      }
    },

    // Git 2.39 takes no merge base, so it is shown the tree as if that had come straight from the ancestor.
    mergeFrom: async (ancestor, tree, theirs) =>
      objects.merge(await objects.commit(tree, ancestor === null ? [] : [ancestor]), theirs),

    async grep(commit, pattern, paths) {
      const args = ["grep", "-l", "-z", "-I", "-E", "-e", pattern, commit, "--", ...paths];
      const listing = await run(args, { env: { GIT_LITERAL_PATHSPECS: "1" } }).catch(orNull);
      return (listing ?? "").split("\0").flatMap((name) => (name ? name.slice(commit.length + 1) : []));
    },
  };
  return objects;
}
