import { type ReactNode, useState } from "react";
import { LongText } from "./long-text.tsx";
import type { Review } from "./review-comments.ts";

const FIRST_COMMENTS = 10;

/** Only each comment's place is Markdown. What a person wrote or quoted is shown as it is. */
export function SentReview({ review: { heading, comments } }: { review: Review }): ReactNode {
  const [whole, setWhole] = useState(false);
  return (
    <>
      <p className="font-medium">{heading}</p>
      <ol className="mt-1 list-decimal space-y-2 pl-6 marker:text-muted">
        {(whole ? comments : comments.slice(0, FIRST_COMMENTS)).map(({ number, place, quote, text }) => (
          <li key={number}>
            <LongText markdown text={place} characters={1000} lines={1} />
            {quote && (
              <blockquote className="my-1 border-l-2 border-line-strong pl-2 text-muted">
                <LongText text={quote} characters={400} lines={5} />
              </blockquote>
            )}
            <LongText text={text} characters={900} lines={10} />
          </li>
        ))}
      </ol>
      {!whole && comments.length > FIRST_COMMENTS && (
        <button type="button" className="mt-1 text-xs font-medium text-accent" onClick={() => setWhole(true)}>
          Show all {comments.length} comments
        </button>
      )}
    </>
  );
}
