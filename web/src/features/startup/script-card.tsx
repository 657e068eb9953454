import { type Project, SPECS_BRANCH } from "@deskhand/protocol";
import { useQuery } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../../data/index.ts";
import { ErrorState, ErrorText, IconButton, Loading } from "../../ui/index.ts";
import { useWindowEvent } from "../../ui/use-window-event.ts";
import { Card } from "../settings-form/card.tsx";
import { type ScriptKind, scriptKey, scriptKinds } from "./kinds.ts";
import { ScriptEditor } from "./script-editor.tsx";

interface Props {
  project: Project;
  kind: ScriptKind;
  /** Above the editor. */
  children: ReactNode;
}

export function ScriptCard({ project, kind, children }: Props): ReactNode {
  const { title, runs, path, routes } = scriptKinds[kind];
  const script = useQuery({
    queryKey: scriptKey(project.id, kind),
    queryFn: () => api.call(routes.show, { project: project.id }),
    // Upstream announces no pushes, so it is asked whenever someone comes back to look.
    staleTime: 0,
  });
  // Coming back from a terminal beside the browser changes the focus, but not the page's visibility.
  useWindowEvent("focus", () => void script.refetch({ cancelRefetch: false }));
  return (
    <Card
      title={title}
      badge={
        <IconButton
          icon={RefreshCw}
          label="Check upstream for changes"
          className="ml-auto"
          busy={script.isFetching}
          onClick={() => script.refetch()}
        />
      }
      description={
        <>
          {runs} It is <code className="text-xs whitespace-nowrap">{path}</code> on the{" "}
          <code className="text-xs whitespace-nowrap">{SPECS_BRANCH}</code> branch.
        </>
      }
    >
      {children}
      {script.isPending && <Loading label="Fetching the script…" />}
      {script.isLoadingError && <ErrorState error={script.error} onRetry={script.refetch} />}
      {script.isRefetchError && <ErrorText error={script.error} />}
      {script.data && <ScriptEditor project={project} kind={kind} saved={script.data} />}
    </Card>
  );
}
