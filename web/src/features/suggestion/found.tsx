import type { Suggestion } from "@deskhand/protocol";
import type { ReactNode } from "react";

export function From({ file }: { file: string }): ReactNode {
  return <code className="text-xs text-muted wrap-anywhere">{file}</code>;
}

function Facts({ title, about, items }: { title: string; about: string; items: [string, string][] }): ReactNode {
  if (items.length === 0) return null;
  return (
    <div className="min-w-0 flex-1 basis-64 rounded-lg border bg-subtle px-3 py-2">
      <h3 className="font-medium">{title}</h3>
      <p className="text-xs text-muted">{about}</p>
      <ul aria-label={title} className="mt-1.5 space-y-0.5">
        {items.map(([text, from]) => (
          <li key={text + from} className="flex flex-wrap items-baseline justify-between gap-x-3 wrap-anywhere">
            {text} <From file={from} />
          </li>
        ))}
      </ul>
    </div>
  );
}

/** What is only for the person's information. */
export function Found({ suggestion: { toolchains, ports } }: { suggestion: Suggestion }): ReactNode {
  return (
    <div className="flex flex-wrap gap-3 empty:hidden">
      <Facts
        title="Toolchains"
        about="Sandboxes get these whether or not you accept."
        items={toolchains.map(({ name, version, from }) => [`${name} ${version ?? ""}`, from])}
      />
      <Facts
        title="Ports"
        about="Where its servers should listen, inside a sandbox."
        items={ports.map(({ port, label, from }) => [label ? `${port} (${label})` : String(port), from])}
      />
    </div>
  );
}

export function Unused({ items, open }: { items: Suggestion["unused"]; open?: boolean }): ReactNode {
  if (items.length === 0) return null;
  return (
    <details open={open}>
      <summary className="w-fit cursor-pointer font-medium">Not used ({items.length})</summary>
      <ul aria-label="Not used" className="mt-2 divide-y rounded-lg border">
        {items.map(({ what, why, from }) => (
          <li key={from + what} className="px-3 py-1.5 wrap-anywhere">
            <p className="flex flex-wrap items-baseline justify-between gap-x-3">
              {what} <From file={from} />
            </p>
            <p className="text-xs text-muted">{why}</p>
          </li>
        ))}
      </ul>
    </details>
  );
}
