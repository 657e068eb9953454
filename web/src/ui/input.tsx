import { clsx } from "clsx";
import { ChevronDown } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";
import { useFieldControl } from "./field.tsx";

const control =
  "w-full min-w-0 rounded-md border border-line-strong bg-surface px-2.5 text-fg shadow-xs outline-none placeholder:text-muted focus-visible:border-accent focus-visible:ring-2 focus-visible:ring-accent/25 disabled:opacity-60 aria-invalid:border-danger";

type InputProps = ComponentProps<"input"> & { suggestions?: string[] };

export function Input({ className, suggestions, ...rest }: InputProps): ReactNode {
  const list = useId();
  return (
    <>
      <input list={suggestions && list} className={clsx(control, "h-8", className)} {...useFieldControl()} {...rest} />
      {suggestions && (
        <datalist id={list}>
          {suggestions.map((value) => (
            <option key={value} value={value} />
          ))}
        </datalist>
      )}
    </>
  );
}

export function Textarea({ className, ...rest }: ComponentProps<"textarea">): ReactNode {
  return <textarea rows={4} className={clsx(control, "py-1.5", className)} {...useFieldControl()} {...rest} />;
}

/** The browser's own select: pass `option`s. */
export function Select({ className, ...rest }: ComponentProps<"select">): ReactNode {
  return (
    <span className={clsx("relative block", className)}>
      <select className={clsx(control, "h-8 appearance-none truncate pr-7")} {...useFieldControl()} {...rest} />
      <ChevronDown aria-hidden className="pointer-events-none absolute top-2.25 right-2 size-3.5 text-muted" />
    </span>
  );
}

type OptionsProps<Value> = { values: readonly Value[]; label?: (value: Value) => string };

export function Options<Value extends string | number>({ values, label = String }: OptionsProps<Value>): ReactNode {
  return values.map((value) => (
    <option key={value} value={value}>
      {label(value)}
    </option>
  ));
}

/** Options that show a name and give an id, as for projects and people. */
export function NamedOptions({ of }: { of: readonly { id: string; name: string }[] }): ReactNode {
  return of.map(({ id, name }) => (
    <option key={id} value={id}>
      {name}
    </option>
  ));
}
