import { projectApi } from "@deskhand/protocol";
import { Zap } from "lucide-react";
import type { ReactNode } from "react";
import { Banner, CallButton, LinkButton } from "../../ui/index.ts";
import { paths } from "../../ui/navigation/index.ts";
import { useEnvironment } from "./queries.ts";

/** With no setup script, offers to build the environment with the startup script, and then to stop. */
export function Prepare({ projectId }: { projectId: string }): ReactNode {
  const { canPrepare, source } = useEnvironment(projectId).data ?? {};
  if (!canPrepare && source !== "startup") return null;
  const input = { project: projectId, body: { settings: { prepare: canPrepare } } };
  return (
    <Banner
      tone={canPrepare ? "accent" : "neutral"}
      icon={Zap}
      actions={
        <CallButton size="sm" variant={canPrepare ? "primary" : "secondary"} route={projectApi.update} input={input}>
          {canPrepare ? "Use the startup script" : "Stop using it"}
        </CallButton>
      }
    >
      {canPrepare
        ? "Tasks could start with their dependencies installed. The startup script would also run ahead of time, in a sandbox of its own, and tasks would start from the result."
        : "The startup script also runs ahead of time, to build the environment. Its servers are ended before the result is saved."}
    </Banner>
  );
}

/** For someone who is waiting for a startup script. It leads to the offer, which says what would be run. */
export function FasterLink({ projectId }: { projectId: string }): ReactNode {
  if (!useEnvironment(projectId).data?.canPrepare) return null;
  return (
    <LinkButton href={paths.projectSettings(projectId, "environment")} size="sm" variant="ghost">
      Speed up
    </LinkButton>
  );
}
