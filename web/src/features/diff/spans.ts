import { diffWordsWithSpace } from "diff";

export interface Span {
  from: number;
  to: number;
}

export interface Token extends Span {
  className: string;
}

export interface Piece {
  from: number;
  text: string;
  className: string;
  changed: boolean;
}

const MAX_COMPARED_LENGTH = 1000;

/** The words of `text` that `other` lacks. A line that was rewritten has none, since marking all of it says nothing. */
export function changedWords(text: string, other: string): Span[] {
  if (text.length > MAX_COMPARED_LENGTH || other.length > MAX_COMPARED_LENGTH) return [];
  const spans: Span[] = [];
  let at = 0;
  let shared = 0;
  for (const part of diffWordsWithSpace(other, text, { maxEditLength: 60 }) ?? []) {
    if (part.removed) continue;
    if (part.added) spans.push({ from: at, to: at + part.value.length });
    else shared += part.value.trim().length;
    at += part.value.length;
  }
  return shared * 3 < Math.min(text.trim().length, other.trim().length) ? [] : spans;
}

/** Cuts a line wherever its colour or its emphasis changes. */
export function cutPieces(text: string, tokens: readonly Token[], changed: readonly Span[]): Piece[] {
  const inner = [...tokens, ...changed].flatMap(({ from, to }) => [from, to]).filter((edge) => edge < text.length);
  const edges = [...new Set([0, ...inner])].sort((a, b) => a - b);
  return edges.map((from, index) => {
    const covers = (span: Span) => span.from <= from && from < span.to;
    const className = tokens.find(covers)?.className ?? "";
    return { from, text: text.slice(from, edges[index + 1]), className, changed: changed.some(covers) };
  });
}
