import { turnApi } from "@deskhand/protocol";
import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { History, Pencil } from "lucide-react";
import { createContext, type ReactNode, use } from "react";
import { api } from "../../data/index.ts";
import { Link, paths } from "../../ui/navigation/index.ts";
import type { FileRef } from "../diff/rows.ts";

/** Whose diff the lines below are of, and of which turn if only one. With none, as in a commit's, they lead nowhere. */
export const Traced = createContext<{ task: string; turn?: number } | null>(null);

/** An added line's link to where it was written. It shows on the first of each run, and on the line that is pointed at. */
export function LineOrigin({ file, line }: { file: FileRef; line: number }): ReactNode {
  const { task = "", turn } = use(Traced) ?? {};
  const { repository, from, to } = file.repository;
  const query = { repository, from, to, path: file.file.path, turn };
  const { data } = useQuery({
    queryKey: ["origins", task, query],
    queryFn: ({ signal }) => api.call(turnApi.origins, { task, query, signal }),
    enabled: task !== "",
  });
  const origin = data?.find((one) => one.line <= line && line < one.line + one.count);
  if (!origin) return null;
  const Icon = origin.edit === null ? History : Pencil;
  const label = `Turn ${origin.turn} wrote line ${line}. Go to ${origin.edit === null ? "its start" : "the edit"}`;
  return (
    <Link
      href={paths.moment(task, Date.parse(origin.at), origin.edit ?? undefined)}
      aria-label={label}
      title={label}
      className={clsx(
        "h-5 shrink-0 items-center gap-1 px-2 font-sans text-muted -outline-offset-2 select-none hover:text-accent hover:underline",
        origin.line === line
          ? "flex"
          : "absolute top-0 right-0 hidden rounded bg-surface group-focus-within:flex group-hover:flex",
      )}
    >
      <Icon aria-hidden className="size-3" />
      <span>
        <span className="@max-lg:hidden">Turn </span>
        {origin.turn}
      </span>
    </Link>
  );
}
