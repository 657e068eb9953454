import { type ReactNode, useState } from "react";
import { ErrorBoundary } from "react-error-boundary";
import { Markdown } from "../../ui/markdown.tsx";

/** Beyond this, parsing Markdown on every streamed word would stall the page. */
export const MAX_MARKDOWN = 16_000;

/** It ends with a whole word, unless that would lose much. */
function clamp(text: string, characters: number, lines: number): string {
  const start = text.length > characters ? text.slice(0, characters + 1).replace(/\s\S{0,30}$|.$/s, "") : text;
  return start.split("\n", lines).join("\n").trimEnd();
}

interface Props {
  text: string;
  markdown?: boolean;
  /** How much is shown until the reader asks for the rest. */
  characters: number;
  lines: number;
}

export function LongText({ text, markdown, characters, lines }: Props): ReactNode {
  const [whole, setWhole] = useState(false);
  const start = clamp(text, characters, lines);
  const long = start.length < text.trimEnd().length;
  const shown = whole || !long ? text : `${start} …`;
  const plain = <p className="whitespace-pre-wrap wrap-anywhere">{shown}</p>;
  return (
    <>
      {markdown && shown.length <= MAX_MARKDOWN + 2 ? (
        // Deep enough nesting overflows the parser's stack.
        <ErrorBoundary fallback={plain}>
          <Markdown text={shown} />
        </ErrorBoundary>
      ) : (
        plain
      )}
      {long && (
        <button
          type="button"
          aria-expanded={whole}
          className="mt-1 text-xs font-medium text-accent"
          onClick={() => setWhole(!whole)}
        >
          {whole ? "Show less" : `Show all ${text.length.toLocaleString("en")} characters`}
        </button>
      )}
    </>
  );
}
