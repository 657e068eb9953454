import { type KeyboardEvent, type ReactNode, useState } from "react";
import { useSize } from "../../ui/use-size.ts";
import { type Change, type Layout, shownIn } from "../wall-layout/layout.ts";
import { Divider } from "./divider.tsx";
import { bestColumns, GAP, sharesFor, snugSize } from "./grid.ts";
import { commandFor } from "./keys.ts";
import { focusPanel, TaskPanel } from "./panel.tsx";

/** Narrower than this, panels stand in one column that scrolls. */
const NARROW = 640;

const tracks = (shares: number[], least: number) => shares.map((share) => `minmax(${least}px, ${share}fr)`).join(" ");

export function PanelGrid({ layout, change }: { layout: Layout; change: (change: Change) => void }): ReactNode {
  const [frame, room] = useSize();
  const [dragged, setDragged] = useState<{ widths?: number[]; heights?: number[] }>({});
  const shown = shownIn(layout);
  const maximized = layout.maximized !== null;
  const narrow = !room || room.width < NARROW;
  const columns = narrow ? 1 : Math.min(shown.length, layout.columns ?? bestColumns(room, shown.length));
  const widths = sharesFor(dragged.widths ?? layout.widths, columns);
  const heights = sharesFor(dragged.heights ?? layout.heights, Math.ceil(shown.length / columns));
  const snug = !narrow && shown.every(({ view }) => view === "desktop");

  function onKeyDown(event: KeyboardEvent): void {
    const id = event.target instanceof HTMLElement ? event.target.dataset.panel : undefined;
    if (!id || event.ctrlKey || event.metaKey) return;
    const command = commandFor(event, id, { shown, maximized, widths, heights });
    if (!command) return;
    event.preventDefault();
    focusPanel(command.focus);
    if (command.change) change(command.change);
  }

  const dividers = (axis: "columns" | "rows", name: "widths" | "heights", shares: number[]) =>
    [...shares.keys()].slice(0, -1).map((track) => (
      <Divider
        key={track}
        axis={axis}
        index={track}
        shares={shares}
        onPreview={(next) => setDragged({ [name]: next })}
        onResize={(next) => {
          change({ do: "resize", [name]: next });
          setDragged({});
        }}
      />
    ));

  return (
    <div ref={frame} className="flex min-h-0 flex-1 overflow-y-auto bg-canvas p-2.5">
      {room && (
        // biome-ignore lint/a11y/noStaticElementInteractions: it hears the keys of the panels in it
        <div
          onKeyDown={onKeyDown}
          className="relative m-auto grid size-full"
          style={{
            gap: GAP,
            gridTemplateColumns: tracks(widths, 0),
            gridTemplateRows: tracks(heights, narrow ? room.width / 1.6 + 58 : 0),
            ...(snug && snugSize(room, shown.length, columns)),
          }}
        >
          {shown.map(({ id, view }) => (
            <TaskPanel key={id} id={id} view={view} maximized={maximized} change={change} />
          ))}
          {!narrow && dividers("columns", "widths", widths)}
          {!narrow && dividers("rows", "heights", heights)}
        </div>
      )}
    </div>
  );
}
