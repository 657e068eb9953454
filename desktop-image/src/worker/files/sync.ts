import { createHash } from "node:crypto";
import type { Stats } from "node:fs";
import { lstat } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import { plural, type Synced } from "@deskhand/protocol";
import { exactly, type Known, type KnownRequest, type Showing } from "@deskhand/protocol/link";
import pLimit from "p-limit";
import { glob } from "tinyglobby";
import { bytesIn } from "../../shared/streams.ts";
import { stamp } from "../checkpoints/common/paths.ts";
import { absolute, type Folders, failure, openFile, problemOf, walk } from "./disk.ts";
import { onDisk } from "./names.ts";
import type { FileStore } from "./store.ts";

/** Each stores all that it can, and then throws if anything was not stored. */
export interface Sync {
  /** `~/outputs` and the project's patterns. What was sent before is not sent again, even if it was deleted since. */
  outputs(): Promise<Synced>;
  /** What a person chose; nothing means the outputs. */
  chosen(paths: string[]): Promise<Synced>;
  /** One file or folder that the agent hands over, as an output wherever it is. */
  handOver(path: string): Promise<Synced>;
}

const BATCH = 200;
const AT_ONCE = 4;
/** Thousands of cards would bury the thread. The rest are in the Library all the same. */
const MAX_CARDS = 50;
const MAX_NAMED = 100;

export function createSync(store: FileStore, folders: Folders, patterns: string[]): Sync {
  const { home, directory } = folders;
  const inOrder = pLimit(1);
  // A huge folder that a person chose must not hold up the end of a turn, or the save before a stop.
  const inOwnOrder = pLimit(1);
  /** The hash that a path had at a stamp, so that an untouched file is not even read. */
  const hashes = new Map<string, { stamp: string; hash: string }>();
  const storedPath = (path: string) => (path.startsWith(`${home}/`) ? relative(home, path) : join("system", path));

  async function isSame(path: string, stats: Stats, known: Known | undefined): Promise<boolean> {
    if (known?.size !== stats.size) return false;
    if (hashes.get(path)?.stamp !== stamp(stats)) {
      const { file } = await openFile(path);
      const digest = createHash("sha256");
      try {
        for await (const chunk of bytesIn(file, 0, stats.size)) digest.update(chunk);
      } finally {
        await file.close();
      }
      hashes.set(path, { stamp: stamp(stats), hash: digest.digest("hex") });
    }
    return hashes.get(path)?.hash === known.hash;
  }

  async function save(path: string, show: Showing): Promise<number> {
    const { file, stats } = await openFile(path);
    const body = { size: stats.size, bytes: exactly(stats.size, bytesIn(file, 0, stats.size)) };
    const { hash } = await store.ask<Known>("save", { path: storedPath(path), show }, body).finally(() => file.close());
    hashes.set(path, { stamp: stamp(stats), hash });
    return stats.size;
  }

  async function run(tops: Iterable<string>, of: KnownRequest["of"] | null, areOutputs: boolean): Promise<Synced> {
    const result: Synced = { copied: 0, unchanged: 0, bytes: 0, paths: [], skipped: [] };
    const failures: string[] = [];
    const fail = (path: string, problem: string) =>
      failures.push(`${JSON.stringify(storedPath(path))}: ${problem.replace(/\.$/, "")}.`);
    const seen = new Set<string>();
    const batch: { path: string; stats: Stats }[] = [];
    let cards = 0;

    async function copy(path: string, stats: Stats, known: Known | undefined): Promise<void> {
      if (await isSame(path, stats, known)) return void result.unchanged++;
      const isOutput = areOutputs || storedPath(path).startsWith("outputs/");
      const size = await save(path, isOutput ? (cards++ < MAX_CARDS ? "card" : "library") : "nowhere");
      result.bytes += size;
      if (++result.copied <= MAX_NAMED) result.paths.push(storedPath(path));
    }

    async function flush(): Promise<void> {
      const waiting = batch.splice(0);
      if (waiting.length === 0) return;
      const asked = Buffer.from(JSON.stringify({ of, paths: waiting.map(({ path }) => storedPath(path)) }));
      const known = of ? await store.ask<Known[]>("known", {}, { size: asked.length, bytes: [asked] }) : [];
      const byPath = new Map(known.map((each) => [each.path, each]));
      const limit = pLimit(AT_ONCE);
      const copies = waiting.map(({ path, stats }) =>
        limit(copy, path, stats, byPath.get(storedPath(path))).catch((error) => {
          if (error?.code !== "ENOENT") fail(path, problemOf(error));
        }),
      );
      await Promise.all(copies);
    }

    for (const top of tops) {
      for await (const found of walk(top)) {
        if (seen.has(found.path)) continue;
        seen.add(found.path);
        if (found.kind === "unreadable") fail(found.path, found.problem);
        if (found.kind === "other" && result.skipped.length < MAX_NAMED) result.skipped.push(found.path);
        if (found.kind === "file" && batch.push(found) === BATCH) await flush();
      }
    }
    await flush();
    if (failures.length === 0) return result;
    throw new Error(`${plural(failures.length, "file")} could not be stored. ${failures.slice(0, 3).join(" ")}`);
  }

  async function outputs(of: KnownRequest["of"]): Promise<Synced> {
    const tops = [join(home, "outputs")];
    for (const pattern of patterns) {
      const [cwd, rest] = pattern.startsWith("~/") ? [home, pattern.slice(2)] : [directory, pattern];
      const options = { cwd, onlyFiles: false, expandDirectories: false, followSymbolicLinks: false };
      for (const match of await glob(rest, options)) tops.push(resolve(cwd, match));
    }
    return run(tops, of, true);
  }

  async function existing(path: string): Promise<string> {
    await lstat(onDisk(absolute(folders, path))).catch(failure(path));
    return absolute(folders, path);
  }

  return {
    outputs: () => inOrder(() => outputs("synced")),
    chosen: (paths) =>
      paths.length === 0
        ? inOrder(() => outputs("stored"))
        : inOwnOrder(async () => run(await Promise.all(paths.map(existing)), "stored", false)),
    handOver: (path) => inOrder(async () => run([await existing(path)], null, true)),
  };
}
