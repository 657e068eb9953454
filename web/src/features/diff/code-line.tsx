import "./code.css";
import type { DiffLine } from "@deskhand/protocol";
import { clsx } from "clsx";
import { type ReactNode, useMemo, useState } from "react";
import { changedWords, cutPieces, type Token } from "./spans.ts";

const SHOWN_AT_FIRST = 1000;
const SHOWN_PER_CLICK = 10_000;
const NO_TOKENS: Token[] = [];

export const tints = { added: "bg-success-soft", removed: "bg-danger-soft", context: "" };
const signs = { added: "+", removed: "−", context: "" };

interface Props {
  line: DiffLine;
  partner: DiffLine | undefined;
  tokens?: Token[];
}

/** A line's sign and text. A very long line is cut, since laying out megabytes of it would stall the page. */
export function CodeLine({ line, partner, tokens = NO_TOKENS }: Props): ReactNode {
  const [shown, setShown] = useState(SHOWN_AT_FIRST);
  const pieces = useMemo(
    () => cutPieces(line.text.slice(0, shown), tokens, partner ? changedWords(line.text, partner.text) : []),
    [line, partner, tokens, shown],
  );
  const emphasis = line.kind === "added" ? "bg-(--diff-added-word)" : "bg-(--diff-removed-word)";
  const note = "ml-2 rounded bg-hover px-1.5 font-sans whitespace-nowrap text-muted select-none";
  return (
    <>
      <span className="w-5 shrink-0 text-center text-muted select-none">{signs[line.kind]}</span>
      <span className="min-h-5 min-w-0 flex-1 pr-2 whitespace-pre-wrap wrap-anywhere [tab-size:4]">
        {pieces.map(({ from, text, className, changed }) => (
          <span key={from} className={clsx(className, changed && emphasis)}>
            {text}
          </span>
        ))}
        {line.text.length > shown && (
          <button type="button" className={note} onClick={() => setShown(shown + SHOWN_PER_CLICK)}>
            {(line.text.length - shown).toLocaleString("en")} more characters
          </button>
        )}
        {partner && line.text.endsWith("\r") && !partner.text.endsWith("\r") && <span className={note}>CRLF</span>}
        {line.unterminated && line.kind !== "context" && <span className={note}>no newline</span>}
      </span>
    </>
  );
}
