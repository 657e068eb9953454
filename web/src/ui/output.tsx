import { clsx } from "clsx";
import { type ReactNode, useLayoutEffect, useRef } from "react";
import { plainOutput } from "../data/format/terminal.ts";

/** What a program printed. It shows its end, where the news is, until the reader scrolls away. */
export function Output({ label, text, className }: { label: string; text: string; className?: string }): ReactNode {
  const box = useRef<HTMLPreElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (text && following.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [text]);
  return (
    // biome-ignore lint/a11y/useSemanticElements: no element stands for a labelled run of text
    <pre
      ref={box}
      role="group"
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        following.current = scrollHeight - scrollTop - clientHeight < 8;
      }}
      className={clsx(
        "overflow-y-auto px-2.5 py-2 text-[11px]/4 whitespace-pre-wrap -outline-offset-2 wrap-anywhere",
        className,
      )}
    >
      {plainOutput(text)}
    </pre>
  );
}
