import { useCallback, useEffect, useMemo, useRef } from "react";
import { useStoredText } from "../../data/index.ts";
import { useSearch } from "../../ui/navigation/index.ts";
import { queryOf, readQuery } from "../wall-layout/address.ts";
import { type Change, changed, type Layout, layoutOf } from "../wall-layout/layout.ts";

export interface WallState {
  layout: Layout;
  /** False while the wall simply follows the tasks that are under way. */
  arranged: boolean;
  /** Keeps its identity, so that one panel's change renders no other. */
  change(change: Change): void;
  reset(): void;
}

/** The layout in the URL, or else the one that was last arranged here, or else a panel for each of `underWay`. */
export function useLayout(projectId: string | undefined, underWay: string[]): WallState {
  const [remembered, remember] = useStoredText(`wall:${projectId ?? "all"}`);
  const [search, setSearch] = useSearch();
  const inUrl = useMemo(() => readQuery(search), [search]);
  const chosen = useMemo(() => inUrl ?? readQuery(remembered), [inUrl, remembered]);
  const layout = chosen ?? layoutOf(underWay);

  const latest = useRef(layout);
  useEffect(() => {
    latest.current = layout;
  });
  useEffect(() => {
    if (chosen && !inUrl) setSearch(queryOf(chosen));
  }, [chosen, inUrl, setSearch]);

  const store = useCallback(
    (query: string) => {
      remember(query);
      setSearch(query);
    },
    [remember, setSearch],
  );
  const change = useCallback(
    (what: Change) => {
      latest.current = changed(latest.current, what);
      store(queryOf(latest.current));
    },
    [store],
  );
  return { layout, arranged: chosen !== null, change, reset: () => store("") };
}
