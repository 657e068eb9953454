import { type Project, SPECS_BRANCH, STARTUP_PATH, startupApi } from "@deskhand/protocol";
import { useQuery } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { api, keys } from "../../data/index.ts";
import { ErrorState, ErrorText, Field, IconButton, Input, Loading } from "../../ui/index.ts";
import { useWindowEvent } from "../../ui/use-window-event.ts";
import { Card } from "../settings-form/card.tsx";
import { SettingsForm } from "../settings-form/settings-form.tsx";
import { ScriptEditor } from "./script-editor.tsx";

export function StartupScript({ project }: { project: Project }): ReactNode {
  const startup = useQuery({
    queryKey: keys.startup(project.id),
    queryFn: () => api.call(startupApi.show, { project: project.id }),
    // Upstream announces no pushes, so it is asked whenever someone comes back to look.
    staleTime: 0,
  });
  // Coming back from a terminal beside the browser changes the focus, but not the page's visibility.
  useWindowEvent("focus", () => void startup.refetch({ cancelRefetch: false }));
  return (
    <Card
      title="Startup script"
      badge={
        <IconButton
          icon={RefreshCw}
          label="Check upstream for changes"
          className="ml-auto"
          busy={startup.isFetching}
          onClick={() => startup.refetch()}
        />
      }
      description={
        <>
          Runs in the primary checkout, in the desktop's terminal, at every start of a sandbox. It is{" "}
          <code className="text-xs whitespace-nowrap">{STARTUP_PATH}</code> on the{" "}
          <code className="text-xs whitespace-nowrap">{SPECS_BRANCH}</code> branch.
        </>
      }
    >
      {startup.isPending && <Loading label="Fetching the script…" />}
      {startup.isLoadingError && <ErrorState error={startup.error} onRetry={startup.refetch} />}
      {startup.isRefetchError && <ErrorText error={startup.error} />}
      {startup.data && <ScriptEditor project={project} startup={startup.data} />}
    </Card>
  );
}

export function FirstTurn({ project }: { project: Project }): ReactNode {
  return (
    <SettingsForm
      project={project}
      title="Hold the first turn"
      description="The agent normally begins while the script runs, and is told when it ends. It can wait for the script instead."
      saved={{ seconds: String(project.settings.startupHoldSeconds || "") }}
      toChange={({ seconds }) => ({ settings: { startupHoldSeconds: Number(seconds) } })}
    >
      {({ bind }) => (
        <Field label="Wait at most (seconds)" className="max-w-52">
          <Input type="number" min={0} max={3600} placeholder="Do not wait" {...bind("seconds")} />
        </Field>
      )}
    </SettingsForm>
  );
}
