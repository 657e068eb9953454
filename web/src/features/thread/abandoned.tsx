import { type Entry, plural } from "@deskhand/protocol";
import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

interface Props {
  entries: Entry[];
  /** An entry that has to be in sight. */
  focus: number | null;
  show(entry: Entry): ReactNode;
}

function Fold({ entries, focus, show }: Props): ReactNode {
  const [opened, setOpened] = useState(false);
  const open = opened || entries.some(({ seq }) => seq === focus);
  const messages = entries.filter(({ kind }) => kind === "message");
  return (
    <div className="rounded-lg border border-dashed border-line-strong">
      <button
        type="button"
        aria-expanded={open}
        data-seq={open ? undefined : entries[0]?.seq}
        onClick={() => setOpened(!open)}
        className="flex w-full cursor-pointer items-center gap-2 rounded-lg px-2.5 py-1.5 text-left text-xs text-muted hover:bg-hover"
      >
        <ChevronRight aria-hidden className={clsx("size-3.5 shrink-0", open && "rotate-90")} />
        <span className="shrink-0 font-medium text-fg">Abandoned by a rewind</span>
        <span className="min-w-0 flex-1 truncate">{messages[0]?.text.slice(0, 200)}</span>
        {messages.length > 1 && <span className="shrink-0">{plural(messages.length, "message")}</span>}
      </button>
      {open && <div className="flex flex-col gap-2 px-3 pb-2.5">{entries.map(show)}</div>}
    </div>
  );
}

/** A thread's entries, with each run of abandoned ones folded. */
export function Entries({ entries, focus, show }: Props): ReactNode {
  const parts: (Entry | Entry[])[] = [];
  for (const entry of entries) {
    const last = parts.at(-1);
    if (entry.abandoned && Array.isArray(last)) last.push(entry);
    else parts.push(entry.abandoned ? [entry] : entry);
  }
  // Named by its end, a fold stays open as earlier entries load into it.
  return parts.map((part) =>
    Array.isArray(part) ? <Fold key={part.at(-1)?.seq} entries={part} focus={focus} show={show} /> : show(part),
  );
}
