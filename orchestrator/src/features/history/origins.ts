import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { LineOrigin, turnApi } from "@deskhand/protocol";
import type { SavedRepository } from "@deskhand/protocol/link";
import type * as z from "zod";
import { notFound } from "../../base/errors.ts";
import { createLocks } from "../../base/locks.ts";
import { findBranch } from "../../services/git/pushes/rows.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { repositoriesOfTask } from "../../work/tasks/repositories.ts";
import { turnsOf } from "../../work/turns/queries.ts";
import type { TurnRow } from "../../work/turns/tables.ts";
import type { Objects } from "../changes/objects.ts";
import { commitChain, MAX_FILE_BYTES } from "./chain.ts";
import { createEditFinder, editsOf, linesOf } from "./edits.ts";
import { createStateReader, stepsOf } from "./states.ts";
import type { HistoryNeeds } from "./turn-sides.ts";

type Asked = z.output<typeof turnApi.origins.query>;
export type Origins = (taskId: string, asked: Asked, signal?: AbortSignal) => Promise<LineOrigin[]>;

const MAX_LINES = 100_000;

/** Lines of a file, counted from 0, and where git found them first. */
interface Run {
  commit: string;
  path: string;
  indexes: number[];
}

export function createOrigins({ db, checkpoints, finder }: HistoryNeeds): Origins {
  const withLock = createLocks();
  const statesOf = createStateReader(checkpoints);

  async function find(taskId: string, asked: Asked, draft: string): Promise<LineOrigin[]> {
    const { from, to, path } = asked;
    const task = await findTask(db, taskId);
    const repository = (await repositoriesOfTask(db, task)).find(({ name }) => name === asked.repository);
    if (!repository || !task.branch) throw notFound("repository", asked.repository);
    const objects = await finder.objectsOf(taskId, repository, draft);
    const text = await textAt(objects, to, path);
    if (text === null) return [];

    const store = checkpoints.storeOf(taskId);
    const [all, kept] = await Promise.all([turnsOf(db, taskId), store.kept()]);
    const turns = all.filter(({ number, abandoned }) => (asked.turn ? number === asked.turn : !abandoned));
    const { steps, rest } = stepsOf(turns, kept);
    const read = statesOf(taskId);
    const known: { saved: SavedRepository; by: TurnRow | null }[] = [];
    for (const { mark, by } of steps.toReversed()) {
      const saved = (await read(mark)).find(({ name }) => name === repository.name);
      if (saved) known.unshift({ saved, by });
    }
    if (known.length === 0) return [];

    const states = known.map(({ saved }) => saved);
    const chain = {
      states,
      to,
      path,
      isLf: !text.includes("\r"),
      fork: await parentOf(objects, from),
      readChunk: store.readChunk,
    };
    const commits = await commitChain(objects, chain);
    const writers = new Map(
      commits.map((commit, index) => [commit, index === 0 ? null : index < known.length ? known[index]?.by : rest]),
    );
    const { others = [] } = (await findBranch(db, { taskId, repositoryId: repository.id, name: task.branch })) ?? {};
    // The agent may have pulled another person's commits in the middle of a turn.
    const pulled =
      others.length > 0 ? (await blame(objects, to, path)).filter(({ commit }) => others.includes(commit)) : [];
    const theirs = new Set(pulled.flatMap(({ indexes }) => indexes));
    const runs = (await blame(objects, commits.at(-1) ?? to, path)).flatMap(({ commit, ...run }) => {
      const turn = writers.get(commit);
      return turn ? [{ ...run, turn, indexes: run.indexes.filter((index) => !theirs.has(index)) }] : [];
    });
    return withEdits(taskId, all, runs, linesOf(text));
  }

  async function withEdits(
    taskId: string,
    turns: TurnRow[],
    runs: (Omit<Run, "commit"> & { turn: TurnRow })[],
    file: string[],
  ) {
    if (runs.length === 0) return [];
    const first = runs.reduce((least, { turn }) => Math.min(least, turn.afterSeq), Number.POSITIVE_INFINITY);
    const edits = await editsOf(db, taskId, first, [...new Set(runs.map(({ path }) => path))]);
    const finders = new Map(
      turns.map((turn, index) => {
        const end = turns[index + 1]?.afterSeq ?? Number.POSITIVE_INFINITY;
        return [
          turn,
          createEditFinder(
            edits.filter(({ seq }) => seq > turn.afterSeq && seq <= end),
            file,
          ),
        ];
      }),
    );
    const origins: LineOrigin[] = [];
    const lines = runs.flatMap(({ turn, indexes }) => indexes.map((index) => ({ turn, index })));
    for (const { turn, index } of lines.sort((a, b) => a.index - b.index)) {
      const edit = finders.get(turn)?.(index);
      const origin = { turn: turn.number, edit: edit?.seq ?? null, at: (edit?.at ?? turn.startedAt).toISOString() };
      const last = origins.at(-1);
      if (last?.turn === origin.turn && last.edit === origin.edit && last.line + last.count === index + 1) last.count++;
      else origins.push({ line: index + 1, count: 1, ...origin });
    }
    return origins;
  }

  return async (taskId, asked, signal) => {
    const draft = join(checkpoints.snapshotsOf((await findTask(db, taskId)).id), "origins", "draft");
    return withLock(taskId, async () => {
      // A reader who scrolls on withdraws most of what they asked.
      if (signal?.aborted) return [];
      await mkdir(join(draft, "pack"), { recursive: true });
      return find(taskId, asked, draft).finally(() => rm(draft, { recursive: true, force: true }));
    });
  };
}

/** Null unless it is a text file of modest size. */
async function textAt(objects: Objects, commit: string, path: string): Promise<string | null> {
  if (/[\0\r\n]|(^|\/)\.{0,2}(\/|$)/.test(path)) return null;
  const about = await objects.run(["cat-file", "--batch-check"], { input: `${commit}:${path}\n` });
  const [, id, size] = /^([\da-f]+) blob (\d+)\n$/.exec(about) ?? [];
  if (!id || Number(size) > MAX_FILE_BYTES) return null;
  const text = await objects.run(["cat-file", "blob", id]);
  return text.includes("\0") || text.split("\n").length > MAX_LINES ? null : text;
}

/** A diff's old side, unless that is the empty tree. */
async function parentOf(objects: Objects, from: string): Promise<string | null> {
  const type = await objects.run(["cat-file", "--batch-check=%(objecttype)"], { input: `${from}\n` });
  return type.trim() === "commit" ? from : null;
}

async function blame(objects: Objects, commit: string, path: string): Promise<Run[]> {
  const listing = await objects.run(["blame", "--incremental", "--no-textconv", commit, "--", path], {
    timeoutMs: 60_000,
  });
  const found = listing.matchAll(/^([\da-f]{40,64}) \d+ (\d+) (\d+)\n(?:[^\n]*\n)*?filename ([^\n]*)/gm);
  return Array.from(found, ([, commit = "", line, count, path = ""]) => ({
    commit,
    path,
    indexes: Array.from({ length: Number(count) }, (_, offset) => Number(line) - 1 + offset),
  }));
}
