import type { UseQueryResult } from "@tanstack/react-query";
import type { ComponentProps, ReactNode } from "react";
import { Pending } from "./states.tsx";

interface Props<Item> {
  query: UseQueryResult<Item[]>;
  label?: string;
  empty?: string;
  /** A `Row` or another `li`, with its key. */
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

type RowProps = Omit<ComponentProps<"li">, "className"> & { heading: ReactNode; detail: ReactNode };

/** A name over a line of detail, and then its badges and buttons. */
export function Row({ heading, detail, children, ...rest }: RowProps): ReactNode {
  return (
    <li className="flex items-center gap-2 px-4 py-2.5" {...rest}>
      <div className="min-w-0 flex-1">
        <p className="truncate font-medium">{heading}</p>
        <div className="text-xs text-muted wrap-anywhere">{detail}</div>
      </div>
      {children}
    </li>
  );
}

/** Each name on the left of its value. */
export function FactRows({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="divide-y">
      {Object.entries(facts).map(([name, value]) => (
        <div key={name} className="flex items-baseline justify-between gap-6 px-4 py-2.5">
          <dt className="max-w-2/3 shrink-0 text-muted wrap-anywhere">{name}</dt>
          <dd className="text-right whitespace-pre-line wrap-anywhere">{value}</dd>
        </div>
      ))}
    </dl>
  );
}
