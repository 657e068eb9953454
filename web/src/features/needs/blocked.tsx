import { type Need, type Task, taskApi } from "@deskhand/protocol";
import { Play } from "lucide-react";
import type { ReactNode } from "react";
import { useCall, useTask, useTasks } from "../../data/index.ts";
import { Button, ErrorText } from "../../ui/index.ts";
import { waitsOnlyForDeleted } from "./awaited.ts";

function Awaited({ task, id }: { task: Task; id: string }): ReactNode {
  const awaited = useTask(id).data;
  const resume = useCall(taskApi.resume);
  const update = useCall(taskApi.update);
  if (awaited?.stage !== "cancelled") return null;
  const waitsFor = task.waitsFor.filter((each) => each !== id);
  return (
    <>
      <div className="flex flex-wrap gap-2">
        <Button variant="primary" icon={Play} busy={resume.isPending} onClick={() => resume.mutate({ task: id })}>
          Resume #{awaited.number}
        </Button>
        <Button busy={update.isPending} onClick={() => update.mutate({ task: task.id, body: { waitsFor } })}>
          Do not wait for #{awaited.number}
        </Button>
      </div>
      <ErrorText error={resume.error ?? update.error} />
    </>
  );
}

function GoOn({ task }: { task: Task }): ReactNode {
  const start = useCall(taskApi.start);
  return (
    <>
      <div className="flex flex-wrap gap-2">
        <Button variant="primary" icon={Play} busy={start.isPending} onClick={() => start.mutate({ task: task.id })}>
          Start without that work
        </Button>
      </div>
      <ErrorText error={start.error} />
    </>
  );
}

export function Blocked({ task, need }: { task: Task; need: Need }): ReactNode {
  const others = useTasks(task.projectId, task.waitsFor.length > 0).data ?? [];
  return (
    <>
      <p>{need.text}</p>
      {task.waitsFor.map((id) => (
        <Awaited key={id} task={task} id={id} />
      ))}
      {waitsOnlyForDeleted(task, others) && <GoOn task={task} />}
    </>
  );
}
