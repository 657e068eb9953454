import type { Task } from "@deskhand/protocol";
import { clsx } from "clsx";
import { type ReactNode, useState } from "react";
import { Button, inks, stages } from "../../ui/index.ts";
import { Card } from "./card.tsx";
import type { ColumnSpec } from "./columns.ts";

const PAGE = 25;

interface Props {
  spec: ColumnSpec;
  /** Those that are loaded, and match the search. */
  cards: Task[];
  total: number;
  searching: boolean;
  /** Asks for this many cards to be loaded. */
  onMore(wanted: number): void;
  limit: number | null;
  byId: ReadonlyMap<string, Task>;
}

export function Column({ spec, cards, total, searching, onMore, limit, byId }: Props): ReactNode {
  const [shown, setShown] = useState(PAGE);
  const { label, tone, icon: Icon } = stages[spec.stage];
  const left = (searching ? cards.length : total) - Math.min(shown, cards.length);
  function showMore(): void {
    setShown(shown + PAGE);
    onMore(shown + 2 * PAGE);
  }
  const waitsFor = (task: Task) =>
    task.waitsFor
      .flatMap((id) => byId.get(id) ?? [])
      .map(({ number }) => `#${number}`)
      .join(", ");
  return (
    <section
      data-column
      aria-label={label}
      className={clsx("flex flex-col rounded-lg bg-canvas sm:flex-1", cards.length > 0 ? "sm:min-w-47" : "sm:min-w-36")}
    >
      <div className="flex h-10 shrink-0 items-center gap-2 px-3 whitespace-nowrap">
        <Icon aria-hidden className={clsx("size-3.5 shrink-0", inks[tone])} />
        <h2 className="font-medium">{label}</h2>
        <span
          title={limit === null ? undefined : `At most ${limit} at a time`}
          className={clsx(
            "text-xs tabular-nums",
            limit !== null && total >= limit ? "font-medium text-warning" : "text-muted",
          )}
        >
          {limit === null ? total : `${total}/${limit}`}
        </span>
      </div>
      {total === 0 && <p className="px-3 text-xs text-muted max-sm:hidden">{spec.hint}</p>}
      {cards.length + left > 0 && (
        <ul className="flex min-h-0 flex-col gap-1.5 overflow-y-auto px-1.5 pt-0.5 pb-1.5">
          {cards.slice(0, shown).map((task) => (
            <Card key={task.id} task={task} waitsFor={waitsFor(task)} />
          ))}
          {left > 0 && (
            <li>
              <Button variant="ghost" size="sm" className="w-full" onClick={showMore}>
                {searching ? "Show more" : `Show more (${left} left)`}
              </Button>
            </li>
          )}
        </ul>
      )}
    </section>
  );
}
