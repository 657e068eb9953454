import { useVirtualizer } from "@tanstack/react-virtual";
import { clsx } from "clsx";
import { type ReactNode, useMemo, useRef, useState } from "react";
import { withVisibleControls } from "../../data/format/format.ts";
import { Banner, Empty, ScrollRegion } from "../../ui/index.ts";

const ROW_HEIGHT = 28;
const MAX_COLUMNS = 200;
const MEASURED_ROWS = 500;
const MAX_CELL_LENGTH = 500;
const GUTTER = 56;
const NUMERIC = /^[-+(]?\p{Sc}?\d[\d.,' ]*[%)\p{Sc}]?$/u;
const heading = "border-r border-b bg-subtle px-2 text-xs font-normal text-muted";

function letterOf(column: number): string {
  return (column >= 26 ? letterOf(Math.floor(column / 26) - 1) : "") + String.fromCharCode(65 + (column % 26));
}

function measure(rows: string[][]): { count: number; columns: { letter: string; width: number }[] } {
  const count = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const sample = rows.slice(0, MEASURED_ROWS);
  const columns = Array.from({ length: Math.min(count, MAX_COLUMNS) }, (_, column) => {
    const longest = Math.max(...sample.map((row) => row[column]?.length ?? 0));
    return { letter: letterOf(column), width: Math.min(360, Math.max(72, longest * 8 + 24)) };
  });
  return { count, columns };
}

/** Laid out as a spreadsheet is, with letters and numbers, so that no row has to be taken for the header. */
export function Table({ label, rows }: { label: string; rows: string[][] }): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const [chosen, setChosen] = useState<{ row: number; column: number } | null>(null);
  const { count, columns } = useMemo(() => measure(rows), [rows]);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 10,
  });
  const shown = list.getVirtualItems();
  if (count === 0) return <Empty title="There are no rows" />;
  const padding = { paddingTop: shown[0]?.start, paddingBottom: list.getTotalSize() - (shown.at(-1)?.end ?? 0) };
  return (
    <>
      {count > MAX_COLUMNS && (
        <Banner className="m-2">
          Showing the first {MAX_COLUMNS} of {count} columns.
        </Banner>
      )}
      <ScrollRegion
        ref={scroller}
        aria-label={label}
        className="min-h-0 flex-1 overflow-auto -outline-offset-2 [overflow-anchor:none]"
      >
        <table
          aria-rowcount={rows.length + 1}
          style={{ width: columns.reduce((sum, { width }) => sum + width, GUTTER) }}
          className="table-fixed border-separate border-spacing-0 tabular-nums"
        >
          <thead className="sticky top-0 z-20">
            <tr aria-rowindex={1} style={{ height: ROW_HEIGHT }}>
              <th scope="col" style={{ width: GUTTER }} className={clsx(heading, "sticky left-0")}>
                <span className="sr-only">Row</span>
              </th>
              {columns.map(({ letter, width }) => (
                <th key={letter} scope="col" style={{ width }} className={heading}>
                  {letter}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            <tr style={{ height: padding.paddingTop }} />
            {shown.map(({ index }) => (
              <tr key={index} aria-rowindex={index + 2} style={{ height: ROW_HEIGHT }}>
                <th scope="row" className={clsx(heading, "sticky left-0 text-right")}>
                  {index + 1}
                </th>
                {columns.map(({ letter }, column) => {
                  const text = rows[index]?.[column]?.slice(0, MAX_CELL_LENGTH) ?? "";
                  return (
                    <td
                      key={letter}
                      onPointerDown={() => setChosen({ row: index, column })}
                      className={clsx(
                        "overflow-hidden border-r border-b px-2 text-ellipsis whitespace-pre",
                        NUMERIC.test(text) && "text-right",
                        chosen?.row === index && chosen.column === column && "bg-accent-soft",
                      )}
                    >
                      {withVisibleControls(text)}
                    </td>
                  );
                })}
              </tr>
            ))}
            <tr style={{ height: padding.paddingBottom }} />
          </tbody>
        </table>
      </ScrollRegion>
      {chosen && (
        <output className="flex max-h-32 shrink-0 gap-3 overflow-y-auto border-t px-3 py-1.5">
          <span className="text-muted">{`${letterOf(chosen.column)}${chosen.row + 1}`}</span>
          <span className="whitespace-pre-wrap wrap-anywhere">{rows[chosen.row]?.[chosen.column]}</span>
        </output>
      )}
    </>
  );
}
