import type { Side } from "@deskhand/protocol";
import { clsx } from "clsx";
import { type ReactNode, useDeferredValue, useMemo, useState } from "react";
import { Button, ScrollRegion } from "../../ui/index.ts";
import { CodeLine, tints } from "./code-line.tsx";
import { type Cell, pairCells } from "./rows.ts";
import { diffTexts } from "./text-diff.ts";

const PAGE = 500;

interface Props {
  label: string;
  before: string;
  after: string;
  /** Headings for the two sides, which are then shown whole and side by side. */
  sides?: [string, string];
  className?: string;
}

function Line({ cell, side }: { cell: Cell | undefined; side?: Side }): ReactNode {
  if (!cell) return <div className="bg-subtle" />;
  const { line, partner } = cell;
  return (
    <div className={clsx("flex", tints[line.kind], side === "new" && "border-l")}>
      <span className="w-9 shrink-0 text-right text-muted select-none">{side ? line[side] : line.new}</span>
      <CodeLine line={line} partner={partner} />
    </div>
  );
}

/** What differs between two texts of a person's size, such as a script or a plan. */
export function TextChanges({ label, before, after, sides, className }: Props): ReactNode {
  const [shown, setShown] = useState(PAGE);
  const settled = useDeferredValue(after);
  const split = sides !== undefined;
  const rows = useMemo(
    () =>
      diffTexts(before, settled, split ? 100_000 : 4).hunks.flatMap((hunk, at) => {
        const { cells, pairs } = pairCells(hunk);
        if (split) {
          return pairs.flatMap((pair) =>
            (["old", "new"] as const).map((side) => (
              <Line key={`${side}${pair.old?.line.old}:${pair.new?.line.new}`} cell={pair[side]} side={side} />
            )),
          );
        }
        const lines = cells.map((cell) => <Line key={`${cell.line.old}:${cell.line.new}`} cell={cell} />);
        return at === 0 ? lines : [<div key={hunk.header} className="h-3 border-y bg-subtle" />, ...lines];
      }),
    [before, settled, split],
  );
  return (
    <ScrollRegion
      aria-label={label}
      className={clsx("grid overflow-auto rounded-md border font-mono text-xs/5", split && "grid-cols-2", className)}
    >
      {sides?.map((side) => (
        <div key={side} className="sticky top-0 border-b bg-subtle px-3 py-1 font-sans font-medium">
          {side}
        </div>
      ))}
      {rows.length === 0 && <p className="col-span-full p-3 font-sans text-muted">No change</p>}
      {rows.slice(0, shown)}
      {rows.length > shown && (
        <Button variant="ghost" className="col-span-full font-sans" onClick={() => setShown(shown + PAGE)}>
          Show more
        </Button>
      )}
    </ScrollRegion>
  );
}
