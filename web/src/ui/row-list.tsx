import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Pending } from "./states.tsx";

interface Props<Item> {
  query: UseQueryResult<Item[]>;
  label?: string;
  empty?: string;
  /** An `li`, with its key. */
  children: (item: Item) => ReactNode;
}

export function RowList<Item>({ query: { data, error, refetch }, label, empty, children }: Props<Item>): ReactNode {
  if (!data) return <Pending error={error} onRetry={refetch} />;
  if (empty && data.length === 0) return <p className="px-4 py-2.5 text-muted">{empty}</p>;
  return (
    <ul aria-label={label} className="divide-y">
      {data.map(children)}
    </ul>
  );
}
