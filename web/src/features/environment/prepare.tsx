import { projectApi } from "@deskhand/protocol";
import { Zap } from "lucide-react";
import type { ReactNode } from "react";
import { Banner, CallButton, LinkButton } from "../../ui/index.ts";
import { paths } from "../../ui/navigation/index.ts";
import { useEnvironment } from "./queries.ts";

function SetPrepare({ projectId, prepare }: { projectId: string; prepare: boolean }): ReactNode {
  const input = { project: projectId, body: { settings: { prepare } } };
  return (
    <CallButton size="sm" variant={prepare ? "primary" : "secondary"} route={projectApi.update} input={input}>
      {prepare ? "Use the startup script" : "Stop using it"}
    </CallButton>
  );
}

/** Shown while there is a startup script that could build the environment, and nothing else does. */
export function PrepareOffer({ projectId }: { projectId: string }): ReactNode {
  if (!useEnvironment(projectId).data?.canPrepare) return null;
  return (
    <Banner tone="accent" icon={Zap} actions={<SetPrepare projectId={projectId} prepare />}>
      Tasks could start with their dependencies installed. The startup script would also run ahead of time, in a sandbox
      of its own, and tasks would start from the result.
    </Banner>
  );
}

export function PrepareInUse({ projectId }: { projectId: string }): ReactNode {
  if (useEnvironment(projectId).data?.source !== "startup") return null;
  return (
    <Banner actions={<SetPrepare projectId={projectId} prepare={false} />}>
      The servers that it starts are ended before the result is saved. It still runs at every start of a sandbox.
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
