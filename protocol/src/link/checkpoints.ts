import * as z from "zod";
import { Commit } from "../api/route.ts";
import { frameOf, splitFrames } from "./framing.ts";

/**
 * The `store` service's paths for checkpoints. A checkpoint is a manifest that names chunks by their SHA-256,
 * so a save sends only the chunks that the store lacks.
 */
export const checkpointPaths = {
  /**
   * GET: the newest manifest, or 204 with none.
   * PUT: frames of new chunks and then of the manifest. 204 once it is durable, or `CHECKPOINT_INCOMPLETE`.
   */
  latest: "/checkpoints/latest",
  /** GET, followed by a hash. */
  chunks: "/checkpoints/chunks/",
  /**
   * POST, followed by a `TurnEdge`, a slash and a prompt's id. When the empty body ends, the newest checkpoint is kept
   * as that edge of the prompt's turn. From `100 Continue` until then, a `before` holds back the model's answers.
   */
  turns: "/checkpoints/turns/",
} as const;

export const TurnEdge = z.enum(["before", "after"]);
export type TurnEdge = z.infer<typeof TurnEdge>;

/** The status for a manifest that rests on chunks or commits that the server lacks. The body is `Lacking`. */
export const CHECKPOINT_INCOMPLETE = 422;
export const Lacking = z.object({ chunks: z.int(), commits: z.array(Commit) });
export type Lacking = z.infer<typeof Lacking>;

const MB = 1024 * 1024;
export const CHUNK_BYTES = MB;

export const checkpointLimits = {
  fileBytes: 250 * MB,
  totalBytes: 2048 * MB,
  files: 100_000,
  /** One repository's unpushed commits and staged files. */
  packBytes: 1024 * MB,
  manifestBytes: 64 * MB,
};
export type CheckpointLimits = typeof checkpointLimits;

/** Names need not be UTF-8, so each character stands for one byte: `Buffer.from(name, "latin1")`. */
const Bytes = z
  .string()
  .min(1)
  .max(4096)
  .refine((text) => !/[\0\u0100-\uffff]/.test(text), "Expected bytes");
const Path = Bytes.refine((path) => !/(^|\/)\.{0,2}(\/|$)/.test(path), "Expected a path inside its folder");

export const ChunkHash = z.string().regex(/^[0-9a-f]{64}$/);

const Content = z.object({ size: z.int().min(0), chunks: z.array(ChunkHash).max(4096) });
export type Content = z.infer<typeof Content>;

const SavedFile = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("file"), path: Path, mode: z.int().min(0).max(0o777), content: Content }),
  z.object({ kind: z.literal("link"), path: Path, target: Bytes }),
  z.object({ kind: z.literal("folder"), path: Path }),
]);
export type SavedFile = z.infer<typeof SavedFile>;

/** As `git update-index --index-info` takes it: a mode of zero removes the path. */
const IndexEntry = z.object({ path: Path, mode: z.string().regex(/^[0-7]{6}$/), id: Commit, stage: z.int() });
export type IndexEntry = z.infer<typeof IndexEntry>;

/** Stops at the first faulty item. `z.array` describes them all, which for a long list takes gigabytes. */
const listOf = <T>(item: z.ZodType<T>, most = Number.MAX_SAFE_INTEGER) =>
  z
    .array(z.unknown())
    .max(most)
    .transform((given, { issues }) => {
      const items: T[] = [];
      for (const input of given) {
        const parsed = item.safeParse(input);
        if (!parsed.success) {
          const { message, path = [] } = parsed.error.issues[0] ?? {};
          issues.push({ code: "custom", input, message, path: [items.length, ...path] });
          return z.NEVER;
        }
        items.push(parsed.data);
      }
      return items;
    });

const SavedRepository = z.object({
  /** From the home folder. */
  path: Path,
  /** Null for a submodule. */
  name: z.string().max(200).nullable(),
  /** Null before the first commit. */
  head: Commit.nullable(),
  /** Null when `head` is detached. */
  branch: Bytes.nullable(),
  /** The local branches, the stash, notes, and the tags that a clone lacks. An annotated tag's `commit` is its own id. */
  refs: listOf(z.object({ name: Bytes, commit: Commit })),
  /** The working branch as the mirror had it, to the sandbox's knowledge. */
  pushed: Commit.nullable(),
  /** The mirror's commits that `pack` builds on. */
  bases: z.array(Commit).max(10_000),
  /** A git pack of the commits and staged files that the mirror lacks. */
  pack: Content.nullable(),
  /** Where the index differs from `head`. */
  staged: listOf(IndexEntry),
  /** Added with `git add --intent-to-add`. */
  intended: listOf(Path),
  /** Where the work tree may differ from `head`. These are the bytes on disk, before any of git's filters. */
  files: listOf(SavedFile),
  deleted: listOf(Path),
  /** From git's own folder: settings, a merge or rebase in progress, and new LFS objects. */
  gitFiles: listOf(SavedFile),
});
export type SavedRepository = z.infer<typeof SavedRepository>;

export const Manifest = z.object({
  version: z.literal(1),
  /** A repository comes before its submodules. */
  repositories: listOf(SavedRepository, 2000),
  /** The task's folder in `~/specs`, and the commit of `helix-specs` that the sandbox last knew. */
  plan: z.object({ base: Commit.nullable(), files: listOf(SavedFile) }).nullable(),
  /** Everything else, from the home folder. */
  files: listOf(SavedFile),
  /** What is left out, from the home folder. A folder stands for many files in it. */
  omitted: listOf(Bytes),
});
export type Manifest = z.infer<typeof Manifest>;

export function chunksOf({ repositories, plan, files }: Manifest): Set<string> {
  const all = [files, plan?.files ?? [], ...repositories.flatMap((saved) => [saved.files, saved.gitFiles])].flat();
  return new Set([
    ...all.flatMap((file) => (file.kind === "file" ? file.content.chunks : [])),
    ...repositories.flatMap(({ pack }) => pack?.chunks ?? []),
  ]);
}

const frameKinds = ["chunk", "manifest"] as const;

export interface CheckpointFrame {
  kind: (typeof frameKinds)[number];
  data: Buffer;
}

/** Its data is at most `CHUNK_BYTES` long. */
export const encodeCheckpointFrame = ({ kind, data }: CheckpointFrame): Buffer => frameOf(frameKinds, kind, data);

export class MalformedCheckpoint extends Error {}

export async function* readCheckpointFrames(source: AsyncIterable<Buffer>): AsyncGenerator<CheckpointFrame> {
  const malformed = () => new MalformedCheckpoint("A frame is not valid");
  const isWhole = yield* splitFrames(source, frameKinds, CHUNK_BYTES, malformed);
  if (!isWhole) throw new MalformedCheckpoint("It ends inside a frame");
}
