import { startupApi, type Task } from "@deskhand/protocol";
import { RotateCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Banner, Button, CallButton, LinkButton, Output } from "../../ui/index.ts";
import { paths } from "../../ui/navigation/index.ts";
import { FasterLink } from "../environment/prepare.tsx";

export function StartupBanner({ task }: { task: Task }): ReactNode {
  const { startup, state } = task.sandbox;
  const [chosen, setChosen] = useState<boolean | null>(null);
  if (state !== "running" || !startup || startup.state === "succeeded") return null;
  const failed = startup.state === "failed";
  const open = chosen ?? failed;
  return (
    <Banner
      tone={failed ? "danger" : "neutral"}
      actions={
        <>
          {startup.tail && (
            <Button size="sm" variant="ghost" onClick={() => setChosen(!open)}>
              {open ? "Hide output" : "Show output"}
            </Button>
          )}
          {!failed && <FasterLink projectId={task.projectId} />}
          {failed && (
            <LinkButton href={paths.projectSettings(task.projectId, "sandbox")} size="sm" variant="ghost">
              Edit script
            </LinkButton>
          )}
          <CallButton size="sm" icon={RotateCw} route={startupApi.rerun} input={{ task: task.id }}>
            Run again
          </CallButton>
        </>
      }
    >
      {failed
        ? `The startup script failed${startup.exitCode === null ? "" : ` with exit code ${startup.exitCode}`}.`
        : "The startup script is still running."}
      {open && startup.tail && (
        <Output
          label="The end of the startup script's output"
          text={startup.tail}
          className="mt-1.5 max-h-24 rounded-md border bg-surface"
        />
      )}
    </Banner>
  );
}
