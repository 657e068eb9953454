import type { Person } from "@deskhand/protocol";
import { Eye } from "lucide-react";
import type { ReactNode } from "react";

const NAMED = 2;

export function Watchers({ people }: { people: Person[] }): ReactNode {
  if (people.length === 0) return null;
  const names = people.map(({ name }) => name);
  const label = `Also watching: ${names.join(", ")}`;
  return (
    <span role="img" aria-label={label} title={label} className="flex items-center gap-1 px-1 text-xs text-muted">
      <Eye aria-hidden className="size-3.5 shrink-0" />
      <span className="max-w-32 truncate max-md:hidden">{names.slice(0, NAMED).join(", ")}</span>
      {names.length > NAMED && <span className="max-md:hidden">+{names.length - NAMED}</span>}
      <span className="md:hidden">{names.length}</span>
    </span>
  );
}
