import { type Language, LanguageDescription } from "@codemirror/language";
import { languages } from "@codemirror/language-data";
import type { DiffLine, Hunk, Side } from "@deskhand/protocol";
import { classHighlighter, highlightCode } from "@lezer/highlight";
import type { Token } from "./spans.ts";

/** Lines are parsed a block at a time, so the cost follows what is on screen and not the size of the hunk. */
const BLOCK_LINES = 200;
const MAX_LINE_LENGTH = 1000;

const known = new WeakMap<DiffLine, Token[]>();

function parseBlock(language: Language, lines: DiffLine[]): void {
  const code = lines.map(({ text }) => (text.length > MAX_LINE_LENGTH ? "" : text)).join("\n");
  const tokens = lines.map((): Token[] => []);
  let index = 0;
  let column = 0;
  const onText = (text: string, className: string) => {
    if (className) tokens[index]?.push({ from: column, to: column + text.length, className });
    column += text.length;
  };
  highlightCode(code, language.parser.parse(code), classHighlighter, onText, () => {
    index++;
    column = 0;
  });
  for (const [at, line] of lines.entries()) if (!known.has(line)) known.set(line, tokens[at] ?? []);
}

/** Each side is parsed by itself, since old and new lines taken together are not a program. */
function tokensOf(language: Language, hunk: Hunk, index: number): Token[] {
  const line = hunk.lines[index];
  if (!line) return [];
  if (!known.has(line)) {
    const side: Side = line.kind === "removed" ? "old" : "new";
    const start = index - (index % BLOCK_LINES);
    parseBlock(
      language,
      hunk.lines.slice(start, start + BLOCK_LINES).filter((each) => each[side] !== null),
    );
  }
  return known.get(line) ?? [];
}

export type Highlighter = (hunk: Hunk, index: number) => Token[];

/** Each grammar is fetched when a file first needs it. */
export async function highlighterFor(path: string): Promise<Highlighter | null> {
  const support = await LanguageDescription.matchFilename(languages, path.slice(path.lastIndexOf("/") + 1))?.load();
  return support ? (hunk, index) => tokensOf(support.language, hunk, index) : null;
}
