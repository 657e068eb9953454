import { formatCost, formatCount, type Usage } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { ScrollRegion } from "../../ui/index.ts";

interface Props {
  /** What each row is. */
  heading: string;
  rows: { key: string; label: ReactNode; usage: Usage }[];
  total?: Usage;
}

const COUNTS = [
  ["input", "Input"],
  ["cacheRead", "Cache read"],
  ["cacheWrite", "Cache write"],
  ["output", "Output"],
  ["estimated", "Estimated"],
  ["total", "Total"],
] as const;

/** A plus sign marks a cost that leaves out a model with no price. */
export function costOf({ cost, unpriced }: Usage): string | null {
  return cost === null ? null : `${formatCost(cost)}${unpriced > 0 ? "+" : ""}`;
}

export function UsageTable({ heading, rows, total }: Props): ReactNode {
  const all = [...rows.map(({ usage }) => usage), ...(total ? [total] : [])];
  const counts = COUNTS.filter(([key]) => key !== "estimated" || all.some(({ estimated }) => estimated > 0));
  const line = (key: string, label: ReactNode, usage: Usage) => (
    <tr key={key} className="border-t">
      <th scope="row" className="w-full max-w-0 min-w-32 truncate py-1.5 text-left [font-weight:inherit]">
        {label}
      </th>
      {counts.map(([name]) => (
        <td key={name} className="pl-5">
          {formatCount(usage[name])}
        </td>
      ))}
      <td className="pl-5">{costOf(usage) ?? <span className="font-normal text-muted">No price</span>}</td>
    </tr>
  );
  return (
    <ScrollRegion aria-label={`Tokens by ${heading.toLowerCase()}`} className="overflow-x-auto">
      <table className="w-full text-right whitespace-nowrap tabular-nums">
        <thead className="text-xs text-muted">
          <tr>
            {[heading, ...counts.map(([, label]) => label), "Cost"].map((label) => (
              <th key={label} scope="col" className="pb-1.5 pl-5 font-normal first:pl-0 first:text-left">
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{rows.map(({ key, label, usage }) => line(key, label, usage))}</tbody>
        {total && <tfoot className="font-medium">{line("all", "All", total)}</tfoot>}
      </table>
    </ScrollRegion>
  );
}
