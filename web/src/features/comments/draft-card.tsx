import { Pencil, Trash2 } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { Button, expendable, IconButton, Textarea } from "../../ui/index.ts";
import type { Drafts } from "./use-drafts.ts";

interface Props {
  draft: { id: string; text: string };
  drafts: Pick<Drafts<never>, "editing" | "edit" | "write" | "remove">;
  /** What the comment is about. */
  children: ReactNode;
}

function Composer({ draft, drafts }: Omit<Props, "children">): ReactNode {
  const field = useRef<HTMLTextAreaElement>(null);
  const opener = useRef<Element>(null);
  useEffect(() => {
    opener.current ??= document.activeElement;
    // A virtual list mounts an open draft again when it nears the screen, which must not move the page.
    field.current?.focus({ preventScroll: true });
    const end = field.current?.value.length ?? 0;
    field.current?.setSelectionRange(end, end);
    if (end === 0) field.current?.parentElement?.scrollIntoView({ block: "nearest" });
  }, []);
  function finish(): void {
    drafts.edit(null);
    if (opener.current instanceof HTMLElement) opener.current.focus({ preventScroll: true });
  }
  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return;
    if (event.key !== "Escape" && !(event.key === "Enter" && (event.metaKey || event.ctrlKey))) return;
    event.preventDefault();
    finish();
  }
  return (
    <div className="mt-1 flex flex-col gap-2 pr-1.5 pb-1">
      <Textarea
        {...expendable}
        ref={field}
        aria-label="Comment"
        placeholder="What should change?"
        rows={2}
        maxLength={20_000}
        value={draft.text}
        onChange={(event) => drafts.write(draft.id, event.target.value)}
        onKeyDown={onKeyDown}
      />
      <div className="flex items-center justify-end gap-2">
        <span className="text-xs text-muted max-sm:hidden">Ctrl+Enter</span>
        <Button size="sm" disabled={draft.text.trim() === ""} onClick={finish}>
          Add to review
        </Button>
      </div>
    </div>
  );
}

export function DraftCard({ draft, drafts, children }: Props): ReactNode {
  const editing = drafts.editing === draft.id;
  return (
    <div className="rounded-lg border bg-raised py-1.5 pr-1.5 pl-3 font-sans text-sm shadow-xs">
      <div className="flex items-center gap-1">
        <div className="flex min-w-0 flex-1 items-center gap-2 text-xs text-muted">{children}</div>
        {!editing && <IconButton icon={Pencil} label="Edit comment" onClick={() => drafts.edit(draft.id)} />}
        <IconButton icon={Trash2} label="Delete comment" onClick={() => drafts.remove([draft.id])} />
      </div>
      {editing ? (
        <Composer draft={draft} drafts={drafts} />
      ) : (
        <p className="pb-1 whitespace-pre-wrap wrap-anywhere">{draft.text}</p>
      )}
    </div>
  );
}
