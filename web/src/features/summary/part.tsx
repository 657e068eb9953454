import { type ReactNode, useId } from "react";

/** One section of the summary. `note` says how far it can be trusted. */
export function Part({ title, note, children }: { title: string; note?: string; children: ReactNode }): ReactNode {
  const id = useId();
  return (
    <section aria-labelledby={id}>
      <div className="mb-1.5 flex flex-wrap items-baseline gap-x-2">
        <h2 id={id} className="font-semibold">
          {title}
        </h2>
        {note && <p className="text-xs text-muted">{note}</p>}
      </div>
      {children}
    </section>
  );
}

/** A labelled row in a `dl`. On a narrow pane the label stands above. */
export function Fact({ label, children }: { label: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="flex items-baseline gap-x-3 px-3 py-1.5 @max-md:flex-col @max-md:items-stretch">
      <dt className="w-24 shrink-0 text-muted">{label}</dt>
      <dd className="min-w-0 flex-1 wrap-anywhere">{children}</dd>
    </div>
  );
}
