import type { ReactNode } from "react";
import { Banner, LinkButton } from "../../ui/index.ts";
import { paths } from "../../ui/navigation/index.ts";
import { useEnvironment } from "./queries.ts";

/** Speaks only of the first build and of a failed one. Later builds are routine. */
export function EnvironmentNotice({ projectId, className }: { projectId: string; className: string }): ReactNode {
  const { state, builtAt } = useEnvironment(projectId).data ?? {};
  const hasFailed = state === "failed";
  if (!hasFailed && (state !== "building" || builtAt)) return null;
  return (
    <Banner
      tone={hasFailed ? "warning" : "neutral"}
      className={className}
      actions={
        <LinkButton href={paths.projectSettings(projectId, "environment")} size="sm">
          Show the log
        </LinkButton>
      }
    >
      {hasFailed
        ? "The environment could not be built, so tasks may start more slowly."
        : "The environment is being built. You need not wait for it."}
    </Banner>
  );
}
