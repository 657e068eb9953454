import { MessageSquarePlus } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { Button, Kbd } from "../../ui/index.ts";
import { useWindowEvent } from "../../ui/use-window-event.ts";
import { CommentOn, PlanMarkdown } from "./plan-markdown.tsx";
import { useMarkedQuotes, useSelected } from "./use-selection.ts";

interface Props {
  text: string;
  quotes: string[];
  onComment: ((quote: string) => void) | null;
}

function SelectionButton({ top, left, onComment }: { top: number; left: number; onComment: () => void }): ReactNode {
  useWindowEvent("keydown", (event) => {
    const typing = event.target instanceof HTMLElement && event.target.matches("input, textarea, [contenteditable]");
    if (event.key !== "r" || event.ctrlKey || event.metaKey || event.altKey || typing) return;
    event.preventDefault();
    onComment();
  });
  return (
    <Button
      size="sm"
      icon={MessageSquarePlus}
      aria-label="Comment on the selection"
      className="absolute z-10 shadow-float"
      style={{ top, left }}
      // Pressing it would otherwise clear the selection, and so remove it, before the click.
      onPointerDown={(event) => event.preventDefault()}
      onClick={onComment}
    >
      Comment <Kbd>r</Kbd>
    </Button>
  );
}

/** One file of a plan, rendered, in which any passage or selection can take a comment. */
export function PlanDocument({ text, quotes, onComment }: Props): ReactNode {
  const root = useRef<HTMLDivElement>(null);
  const selected = useSelected(root);
  useMarkedQuotes(root, quotes);
  return (
    <div ref={root} className="relative pr-7">
      <CommentOn value={onComment}>
        <PlanMarkdown text={text} />
      </CommentOn>
      {selected && onComment && (
        <SelectionButton
          {...selected}
          onComment={() => {
            getSelection()?.removeAllRanges();
            onComment(selected.quote);
          }}
        />
      )}
    </div>
  );
}
