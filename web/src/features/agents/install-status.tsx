import { agentApi } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { formatBytes } from "../../data/format/format.ts";
import { useCall, useReply } from "../../data/index.ts";
import { Button, ErrorText, Spinner } from "../../ui/index.ts";

/** Whether the server has this agent's packages. */
export function InstallStatus({ agent }: { agent: string }): ReactNode {
  const { data, error } = useReply(["agents"], agentApi.list, {});
  // Its outcome comes back through the list.
  const install = useCall(agentApi.install);
  const status = data?.find(({ name }) => name === agent);
  if (!status || status.state === "built_in") return <ErrorText error={error} />;
  const { state, bytes, packages, problem } = status;
  const name = <code>{packages[0]}</code>;
  return (
    <div className="flex items-center gap-2 text-xs text-muted">
      {state === "installing" && <Spinner />}
      <p role="status" className="min-w-0 flex-1 wrap-anywhere">
        {state === "absent" && <>The server installs {name} when it is first chosen.</>}
        {state === "installing" && (
          <>
            Installing {name}: {formatBytes(bytes)} so far
          </>
        )}
        {state === "installed" && (
          <>
            {name} is installed ({formatBytes(bytes)}).
          </>
        )}
        {state === "failed" && <span className="whitespace-pre-line text-danger">{problem}</span>}
      </p>
      {state === "failed" && (
        <Button size="sm" onClick={() => install.mutate({ agent })}>
          Try again
        </Button>
      )}
    </div>
  );
}
