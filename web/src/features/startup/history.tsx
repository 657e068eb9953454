import { shortId } from "@deskhand/protocol";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "../../data/index.ts";
import { Button, ErrorState, Loading, TimeAgo } from "../../ui/index.ts";
import { TextChanges } from "../diff/text-changes.tsx";
import { type ScriptKind, scriptKey, scriptKinds } from "./kinds.ts";

const AT_FIRST = 3;

interface Props {
  projectId: string;
  kind: ScriptKind;
  /** The script's newest commit. */
  commit: string;
  onRestore: ((script: string) => void) | undefined;
}

export function History({ projectId, kind, commit, onRestore }: Props): ReactNode {
  const [opened, setOpened] = useState<string | null>(null);
  const [all, setAll] = useState(false);
  const history = useQuery({
    queryKey: [...scriptKey(projectId, kind), "history", commit],
    queryFn: () => api.call(scriptKinds[kind].routes.history, { project: projectId }),
    placeholderData: keepPreviousData,
  });
  if (history.isError)
    return <ErrorState title="The history could not be loaded" error={history.error} onRetry={history.refetch} />;
  if (!history.data) return <Loading label="Loading the history…" />;
  const versions = history.data;
  return (
    <div className="flex flex-col gap-1.5">
      <h3 className="font-medium">History</h3>
      <ol aria-label="History" className="divide-y rounded-lg border">
        {versions.slice(0, all ? undefined : AT_FIRST).map(({ commit, author, at, subject, script }, index) => (
          <li key={commit}>
            <button
              type="button"
              aria-expanded={opened === commit}
              className="group flex h-9 w-full items-center gap-2 px-3 text-left -outline-offset-2"
              onClick={() => setOpened(opened === commit ? null : commit)}
            >
              <ChevronRight aria-hidden className="size-3.5 shrink-0 text-muted group-aria-expanded:rotate-90" />
              <span className="flex-1 truncate">{subject}</span>
              <span className="max-w-40 truncate text-xs text-muted max-sm:hidden">{author}</span>
              <TimeAgo at={at} className="shrink-0 text-xs text-muted" />
              <code className="text-xs text-muted">{shortId(commit)}</code>
            </button>
            {opened === commit && (
              <div className="flex flex-col gap-2 px-3 pb-3">
                <TextChanges
                  label={`Changes in ${shortId(commit)}`}
                  before={versions[index + 1]?.script ?? ""}
                  after={script}
                  className="max-h-72"
                />
                {index > 0 && (
                  <Button size="sm" className="self-end" disabled={!onRestore} onClick={() => onRestore?.(script)}>
                    Put this version in the editor
                  </Button>
                )}
              </div>
            )}
          </li>
        ))}
      </ol>
      {!all && versions.length > AT_FIRST && (
        <Button size="sm" variant="ghost" className="self-start" onClick={() => setAll(true)}>
          Show older versions
        </Button>
      )}
    </div>
  );
}
