import { startupApi, type Task, taskApi } from "@deskhand/protocol";
import { RotateCw, X } from "lucide-react";
import type { ReactNode } from "react";
import { useCall } from "../../data/index.ts";
import { Badge, Button, ErrorText, Output, type Tone } from "../../ui/index.ts";
import { PendingCards } from "../network/pending-cards.tsx";
import { Screen } from "../screen/screen.tsx";

function resultOf({ sandbox: { state, startup } }: Task): { label: string; tone: Tone } {
  if (state === "failed") return { label: "The sandbox failed", tone: "danger" };
  if (state === "sleeping" || state === "stopped") return { label: "The sandbox is not running", tone: "neutral" };
  if (state !== "running" || !startup) return { label: "Starting the sandbox", tone: "accent" };
  if (startup.state === "running") return { label: "Still running", tone: "accent" };
  if (startup.state === "succeeded") return { label: "Succeeded", tone: "success" };
  return { label: startup.exitCode === null ? "Failed" : `Failed with exit code ${startup.exitCode}`, tone: "danger" };
}

interface Props {
  task: Task;
  /** A run takes the script from the branch, so it would not be what the editor shows. */
  unsaved: boolean;
}

export function Trial({ task, unsaved }: Props): ReactNode {
  const rerun = useCall(startupApi.rerun);
  const end = useCall(taskApi.remove);
  const { label, tone } = resultOf(task);
  const tail = task.sandbox.startup?.tail.trimEnd();
  return (
    <section aria-label="Test run" className="flex flex-col gap-2">
      <div className="flex flex-wrap items-center gap-2">
        <h3 className="font-medium">Test run</h3>
        <Badge role="status" tone={tone} className="mr-auto">
          {label}
        </Badge>
        <Button
          size="sm"
          icon={RotateCw}
          disabled={unsaved || task.sandbox.state !== "running"}
          busy={rerun.isPending}
          onClick={() => rerun.mutate({ task: task.id })}
        >
          Run again
        </Button>
        <Button size="sm" icon={X} busy={end.isPending} onClick={() => end.mutate({ task: task.id })}>
          End the test
        </Button>
      </div>
      <ErrorText error={rerun.error ?? end.error} />
      <PendingCards task={task} />
      <div className="aspect-16/10 overflow-hidden rounded-lg border">
        <Screen task={task} />
      </div>
      {tail && <Output label="The end of the output" text={tail} className="max-h-44 rounded-md border bg-subtle" />}
    </section>
  );
}
