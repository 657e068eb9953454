import { clsx } from "clsx";
import type { LucideIcon } from "lucide-react";
import { ToggleGroup } from "radix-ui";
import type { ReactNode } from "react";
import { Link } from "./navigation/index.ts";

export interface Tab {
  href: string;
  label: ReactNode;
  current: boolean;
  icon?: LucideIcon;
}

/** Tabs are links, since every view has its own URL. */
export function Tabs({ label, tabs, className }: { label: string; tabs: Tab[]; className?: string }): ReactNode {
  return (
    <nav aria-label={label} className={clsx("flex items-center gap-0.5", className)}>
      {tabs.map(({ href, label, current, icon: Icon }) => (
        <Link
          key={href}
          href={href}
          aria-current={current ? "page" : undefined}
          className="flex h-7 shrink-0 items-center gap-1.5 rounded-md px-2.5 font-medium text-muted hover:text-fg aria-[current]:bg-hover aria-[current]:text-fg"
        >
          {Icon && <Icon aria-hidden className="size-3.5" />}
          {label}
        </Link>
      ))}
    </nav>
  );
}

/** The look of a `Segmented`, for links too. The chosen segment has `data-state="on"`. */
export const segments = "rounded-md border bg-subtle p-0.5";
export const segment =
  "flex h-6 items-center gap-1.5 rounded px-2.5 text-xs font-medium whitespace-nowrap text-muted hover:text-fg data-[state=on]:bg-surface data-[state=on]:text-fg data-[state=on]:shadow-sm dark:data-[state=on]:bg-line-strong";

interface SegmentedProps<Value> {
  label: string;
  value: Value;
  options: readonly { value: Value; label: ReactNode }[];
  onChange: (value: Value) => void;
  /** For more choices than one line holds. */
  wrap?: boolean;
}

/** One choice among a few, for what has no URL. */
export function Segmented<Value extends string>({
  label,
  value,
  options,
  onChange,
  wrap,
}: SegmentedProps<Value>): ReactNode {
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={label}
      value={value}
      onValueChange={(next) => next && onChange(next as Value)}
      className={clsx(segments, wrap ? "flex flex-wrap gap-y-0.5" : "inline-flex w-fit shrink-0")}
    >
      {options.map((option) => (
        <ToggleGroup.Item key={option.value} value={option.value} className={segment}>
          {option.label}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
