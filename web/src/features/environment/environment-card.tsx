import { type Environment, environmentApi, type Project } from "@deskhand/protocol";
import { useQueryClient } from "@tanstack/react-query";
import { Hammer, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { formatBytes } from "../../data/format/format.ts";
import { keys, useCall } from "../../data/index.ts";
import { Badge, Banner, Button, ErrorText, Output, Pending, TimeAgo, type Tone } from "../../ui/index.ts";
import { Card } from "../settings-form/card.tsx";
import { useBuildLog, useEnvironment } from "./queries.ts";

const SOURCES = {
  setup: "Builds run the setup script.",
  startup: "Builds run the startup script.",
  toolchains: "With no setup script, it holds only the toolchains that the repositories name.",
  none: "There is nothing to build yet. Write a setup script below, or have one suggested.",
};

function standingOf({ state, outdated, waiting }: Environment): [string, Tone] {
  if (state === "building") return [waiting ? "Waiting" : "Building", "accent"];
  if (state === "failed") return ["Failed", "danger"];
  if (state === "ready") return outdated ? ["Outdated", "warning"] : ["Ready", "success"];
  return ["Not built", "neutral"];
}

function BuildLog({ projectId, state }: { projectId: string; state: Environment["state"] }): ReactNode {
  const [chosen, setChosen] = useState<boolean | null>(null);
  const { data: log, error } = useBuildLog(projectId, state === "building");
  if (!log?.text) return <ErrorText error={error} />;
  const open = chosen ?? (state === "building" || state === "failed");
  return (
    <details open={open} onToggle={({ currentTarget }) => currentTarget.open !== open && setChosen(!open)}>
      <summary className="w-fit cursor-pointer font-medium">Build log</summary>
      {open && (
        <Output
          key={log.build}
          label="Build log"
          text={log.text}
          className="mt-2 max-h-72 rounded-md border bg-subtle"
        />
      )}
    </details>
  );
}

function Facts({ environment }: { environment: Environment }): ReactNode {
  const { state, source, builtAt, bytes, outdated, waiting, failure } = environment;
  return (
    <>
      <p>
        {builtAt && (
          <>
            Built <TimeAgo at={builtAt} />, {formatBytes(bytes ?? 0)}.{" "}
          </>
        )}
        {SOURCES[source]}
      </p>
      {state === "failed" && failure && (
        <Banner tone="danger">
          The build failed <TimeAgo at={failure.at} />. {failure.reason}{" "}
          {builtAt ? "Tasks start from the last good environment." : "Tasks start without an environment."}
        </Banner>
      )}
      {outdated && state !== "failed" && <Banner>{outdated} Tasks start from it until a new one is ready.</Banner>}
      {waiting && <Banner>{waiting}</Banner>}
    </>
  );
}

export function EnvironmentCard({ project, children }: { project: Project; children: ReactNode }): ReactNode {
  const queries = useQueryClient();
  const { data: environment, error, refetch } = useEnvironment(project.id);
  const onSuccess = () => queries.invalidateQueries({ queryKey: keys.environment(project.id) });
  const build = useCall(environmentApi.build, { onSuccess });
  const drop = useCall(environmentApi.drop, { onSuccess });
  const [label, tone] = environment ? standingOf(environment) : [];
  const isBuilding = environment?.state === "building";

  const footer = environment && (
    <>
      <Button
        size="sm"
        icon={Trash2}
        disabled={environment.state === "none"}
        busy={drop.isPending}
        onClick={() => drop.mutate({ project: project.id }, { onSettled: build.reset })}
      >
        Drop
      </Button>
      <Button
        size="sm"
        icon={Hammer}
        disabled={environment.source === "none" || isBuilding}
        busy={build.isPending}
        onClick={() => build.mutate({ project: project.id }, { onSettled: drop.reset })}
      >
        {environment.state === "none" ? "Build" : "Rebuild"}
      </Button>
    </>
  );
  return (
    <Card
      title="Environment"
      badge={
        label && (
          <Badge role="status" tone={tone}>
            {label}
          </Badge>
        )
      }
      description="The dependencies, tools and caches that tasks start with. It is kept up to date in the background, and is safe to drop."
      footer={footer}
    >
      {environment ? <Facts environment={environment} /> : <Pending error={error} onRetry={refetch} />}
      {children}
      {environment && <BuildLog projectId={project.id} state={environment.state} />}
      <ErrorText error={build.error ?? drop.error} />
    </Card>
  );
}
