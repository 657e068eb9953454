import type { Task } from "@deskhand/protocol";
import { useIsMutating } from "@tanstack/react-query";
import { ArrowDown, MessagesSquare } from "lucide-react";
import { type ReactNode, type UIEvent, use, useEffect, useEffectEvent } from "react";
import { messageOf } from "../../data/index.ts";
import { ReadOnly } from "../../data/read-only.ts";
import { Banner, Button, Empty, ErrorState, Loading } from "../../ui/index.ts";
import { RewindLine } from "../rewind/rewind-line.tsx";
import { BudgetCard } from "../usage/budget-need.tsx";
import { Entries } from "./abandoned.tsx";
import { EntryView } from "./entry-view.tsx";
import { inert } from "./inert.ts";
import { ThreadItem } from "./thread-item.tsx";
import { type Moments, useMoment } from "./use-moment.ts";
import { useReadingPlace } from "./use-reading-place.ts";
import { useThread } from "./use-thread.ts";
import { Working } from "./working.tsx";

const LOAD_MARGIN = 300;

/** A task's thread, filling a flex column. It holds a bounded excerpt, which moves as the reader scrolls. */
export function Thread({ task, moments }: { task: Task; moments?: Moments }): ReactNode {
  const { excerpt, loading, failure, store } = useThread(task.id);
  const readOnly = use(ReadOnly);
  const seq = moments?.seq ?? null;
  const place = useReadingPlace(!excerpt?.newer && seq === null);
  useEffect(() => {
    store.atEnd = place.atEnd;
  }, [store, place.atEnd]);

  function showLatest(): void {
    if (excerpt?.newer || loading === "latest") void store.load("latest");
    place.goToEnd();
  }
  useMoment(seq, store, place, showLatest);

  // Whoever sends a message wants to see it land.
  const saying = useIsMutating({ mutationKey: ["say", task.id] }) > 0;
  const onSay = useEffectEvent(() => (seq === null ? showLatest() : moments?.leave()));
  useEffect(() => {
    if (saying) onSay();
  }, [saying]);

  function onScroll({ currentTarget: { scrollTop, scrollHeight, clientHeight } }: UIEvent): void {
    const atEnd = place.onScroll();
    if (failure || atEnd) return;
    if (excerpt?.older && scrollTop < LOAD_MARGIN) void store.load("older");
    if (excerpt?.newer && scrollHeight - scrollTop - clientHeight < LOAD_MARGIN) void store.load("newer");
  }

  const pager = (direction: "older" | "newer", label: string): ReactNode =>
    excerpt?.[direction] && (
      <Button
        size="sm"
        variant="ghost"
        className="self-center"
        busy={loading === direction}
        onClick={() => store.load(direction)}
      >
        {label}
      </Button>
    );
  const retry = (): unknown => failure && store.load(failure.direction);

  return (
    <div className="relative flex min-h-0 flex-1 flex-col">
      {excerpt && failure && (
        <Banner
          tone="danger"
          className="m-2"
          actions={
            <Button size="sm" onClick={retry}>
              Try again
            </Button>
          }
        >
          Part of the thread is missing. {messageOf(failure.error)}
        </Banner>
      )}
      <div
        ref={place.scroller}
        role="log"
        aria-label="Thread"
        // Read aloud, a streaming reply would start again at every word.
        aria-live="off"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
        tabIndex={0}
        onScroll={onScroll}
        className="relative min-h-0 flex-1 overflow-y-auto -outline-offset-2 [overflow-anchor:none]"
      >
        <div className="flex min-h-full flex-col gap-2 p-3">
          {!excerpt && (failure ? <ErrorState error={failure.error} onRetry={retry} /> : <Loading />)}
          {excerpt?.entries.length === 0 && <Empty icon={MessagesSquare} title="Nothing has been said yet" />}
          {pager("older", "Show earlier entries")}
          <Entries
            entries={excerpt?.entries ?? []}
            focus={seq}
            show={(entry) => (
              <ThreadItem key={entry.seq} taskId={task.id} entry={entry} moments={moments}>
                <EntryView taskId={task.id} entry={readOnly ? inert(entry) : entry} />
              </ThreadItem>
            )}
          />
          {pager("newer", "Show later entries")}
          {excerpt && !excerpt.newer && <RewindLine task={task} entries={excerpt.entries} />}
          {excerpt && !excerpt.newer && <BudgetCard task={task} />}
          {excerpt && !excerpt.newer && task.needs?.kind === "reply" && (
            <p className="py-1 text-xs text-muted">{task.needs.text}</p>
          )}
          {excerpt && !excerpt.newer && <Working task={task} />}
        </div>
      </div>
      {!place.atEnd && seq === null && (
        <Button size="sm" icon={ArrowDown} className="absolute bottom-3 left-1/2 -translate-x-1/2" onClick={showLatest}>
          Jump to latest
        </Button>
      )}
    </div>
  );
}
