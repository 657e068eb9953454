import {
  type ChangedFile,
  type DiffLine,
  type Hunk,
  type LineComment,
  MAX_QUOTE,
  type Patch,
  type RepositoryChanges,
  type Side,
} from "@deskhand/protocol";
import { pairLines } from "./patch.ts";

export type Layout = "unified" | "split";

export interface FileRef {
  key: string;
  repository: RepositoryChanges;
  file: ChangedFile;
}

export type LineDraft = LineComment & {
  id: string;
  /** Set when it is a reviewer's, which the server keeps. */
  ofOpinion?: { taskId: string; number: number };
  /** Set when it has been posted for other people. */
  ofDiscussion?: { taskId: string; number: number };
};

export interface Cell {
  hunk: Hunk;
  index: number;
  line: DiffLine;
  /** The line that this one replaces, or is replaced by. */
  partner: DiffLine | undefined;
}

export type Row = { key: string; ref: FileRef } & (
  | { kind: "repository" }
  | { kind: "file"; collapsed: boolean }
  | { kind: "loading" }
  | { kind: "failed"; error: Error }
  | { kind: "note"; text: string }
  | { kind: "hunk"; header: string }
  | { kind: "line"; cell: Cell }
  | { kind: "pair"; old: Cell | undefined; new: Cell | undefined }
  | { kind: "draft"; draft: LineDraft; outdated: boolean }
);

export function fileKey(repository: string, path: string): string {
  return `${repository}/${path}`;
}

export function fileRefs(repositories: readonly RepositoryChanges[]): FileRef[] {
  return repositories.flatMap((repository) =>
    repository.files.map((file) => ({ key: fileKey(repository.repository, file.path), repository, file })),
  );
}

/** A comment on an unchanged line is about the new side. */
export function placeOf(line: DiffLine): { side: Side; line: number } {
  return line.new === null ? { side: "old", line: line.old ?? 1 } : { side: "new", line: line.new };
}

/** The agent may edit a file while it is reviewed, so a draft follows its text to the nearest line that has it. */
export function locate(draft: LineComment, patch: Patch): DiffLine | undefined {
  let nearest: DiffLine | undefined;
  let distance = Number.POSITIVE_INFINITY;
  for (const hunk of patch.hunks) {
    for (const line of hunk.lines) {
      const number = line[draft.side];
      if (number === null || Math.abs(number - draft.line) >= distance) continue;
      if (line.text.slice(0, MAX_QUOTE) !== draft.quote) continue;
      nearest = line;
      distance = Math.abs(number - draft.line);
    }
  }
  return nearest;
}

/** A hunk's lines in order, and the same lines side by side. */
export function pairCells(hunk: Hunk): { cells: Cell[]; pairs: Record<Side, Cell | undefined>[] } {
  const cells: Cell[] = hunk.lines.map((line, index) => ({ hunk, index, line, partner: undefined }));
  const at = (index: number | null) => (index === null ? undefined : cells[index]);
  const pairs = pairLines(hunk.lines).map((pair) => {
    const [before, after] = [at(pair.old), at(pair.new)];
    if (before && after && before !== after) {
      before.partner = after.line;
      after.partner = before.line;
    }
    return { old: before, new: after };
  });
  return { cells, pairs };
}

function hunkRows(ref: FileRef, hunk: Hunk, layout: Layout): Row[] {
  const { cells, pairs } = pairCells(hunk);
  const keyOf = (cell: Cell | undefined) => `${ref.key}\0${cell?.line.old}:${cell?.line.new}`;
  return layout === "split"
    ? pairs.map((pair) => ({ kind: "pair", key: keyOf(pair.new ?? pair.old), ref, old: pair.old, new: pair.new }))
    : cells.map((cell) => ({ kind: "line", key: keyOf(cell), ref, cell }));
}

function notesOn({ file }: FileRef, patch: Patch): string[] {
  if (patch.modeChange) return [`Mode changed from ${patch.modeChange.from} to ${patch.modeChange.to}`];
  if (patch.hunks.length > 0 || patch.truncated) return [];
  return [file.status === "renamed" ? "Renamed, with no other change" : "Empty file"];
}

function patchRows(ref: FileRef, patch: Patch, layout: Layout): Row[] {
  const note = (text: string): Row => ({ kind: "note", key: `${ref.key}\0${text}`, ref, text });
  return [
    ...notesOn(ref, patch).map(note),
    ...patch.hunks.flatMap((hunk): Row[] => [
      { kind: "hunk", key: `${ref.key}\0${hunk.header}`, ref, header: hunk.header },
      ...hunkRows(ref, hunk, layout),
    ]),
    ...(patch.truncated ? [note("The rest of this file is too large to show. Download the diff to read it.")] : []),
  ];
}

/** Rows are laid out again on each loaded batch and each draft, and a patch may have 50,000 of them. */
const laidOut = new WeakMap<Patch, { layout: Layout; ref: FileRef; rows: Row[] }>();

function cachedRows(ref: FileRef, patch: Patch, layout: Layout): Row[] {
  const known = laidOut.get(patch);
  if (known?.layout === layout && known.ref === ref) return known.rows;
  const rows = patchRows(ref, patch, layout);
  laidOut.set(patch, { layout, ref, rows });
  return rows;
}

function shows(row: Row, line: DiffLine | undefined): boolean {
  if (!line) return false;
  if (row.kind === "line") return row.cell.line === line;
  return row.kind === "pair" && (row.old?.line === line || row.new?.line === line);
}

export interface DiffView {
  files: readonly FileRef[];
  patches: ReadonlyMap<string, Patch | Error>;
  layout: Layout;
  collapsed: ReadonlySet<string>;
  drafts: readonly LineDraft[];
}

function* bodyRows(ref: FileRef, { patches, layout, drafts }: DiffView): Generator<Row> {
  const patch = patches.get(ref.key);
  if (ref.file.binary) {
    yield { kind: "note", key: `${ref.key}\0binary`, ref, text: `Binary file ${ref.file.status}` };
  } else if (!patch) {
    yield { kind: "loading", key: `${ref.key}\0loading`, ref };
  } else if (patch instanceof Error) {
    yield { kind: "failed", key: `${ref.key}\0failed`, ref, error: patch };
  } else {
    const placed = drafts
      .filter((draft) => draft.path === ref.file.path && draft.repository === ref.repository.repository)
      .map((draft) => ({ draft, line: locate(draft, patch) }));
    for (const { draft, line } of placed) if (!line) yield { kind: "draft", key: draft.id, ref, draft, outdated: true };
    for (const row of cachedRows(ref, patch, layout)) {
      yield row;
      for (const { draft, line } of placed) {
        if (shows(row, line)) yield { kind: "draft", key: draft.id, ref, draft, outdated: false };
      }
    }
  }
}

/** The whole diff as one flat list, so that a single virtual list bounds the page however the lines are spread. */
export function layOut(view: DiffView): Row[] {
  const rows: Row[] = [];
  const several = view.files[0]?.repository !== view.files.at(-1)?.repository;
  for (const ref of view.files) {
    if (several && rows.at(-1)?.ref.repository !== ref.repository) {
      rows.push({ kind: "repository", key: `\0${ref.repository.repository}`, ref });
    }
    const collapsed = view.collapsed.has(ref.key);
    rows.push({ kind: "file", key: ref.key, ref, collapsed });
    if (!collapsed) for (const row of bodyRows(ref, view)) rows.push(row);
  }
  return rows;
}
