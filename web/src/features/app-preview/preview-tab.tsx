import { previewApi, type Task, taskApi } from "@deskhand/protocol";
import { useQuery } from "@tanstack/react-query";
import { AppWindow } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { api, useCall } from "../../data/index.ts";
import { Empty, Pending, toast } from "../../ui/index.ts";
import { useSearchParam } from "../../ui/navigation/index.ts";
import { ScreenNotice } from "../screen/screen-notice.tsx";
import { Preview } from "./preview.tsx";

/** No event says that a program has begun to listen. */
const POLL_MS = 2000;

function Ports({ taskId }: { taskId: string }): ReactNode {
  const { data, error, refetch } = useQuery({
    queryKey: ["ports", taskId],
    queryFn: () => api.call(previewApi.list, { task: taskId }),
    refetchInterval: POLL_MS,
    gcTime: 0,
  });
  const [asked, ask] = useSearchParam("port");
  // Kept, so that the page stays when its server restarts, or when another port appears.
  const [first, setFirst] = useState<number>();
  if (first === undefined && data?.[0]) setFirst(data[0].port);
  if (!data) return <Pending error={error} onRetry={refetch} />;
  const port = Number(asked) || first;
  if (port) return <Preview key={port} taskId={taskId} port={port} ports={data} onPort={ask} />;
  return (
    <Empty icon={AppWindow} title="No app is running yet">
      Ask the agent to start the app, or start it in the terminal. It opens here as soon as it listens on a port.
    </Empty>
  );
}

export function PreviewTab({ task }: { task: Task }): ReactNode {
  const { mutate: resume } = useCall(taskApi.resume, { onError: toast.error });
  // Opening the pane wakes a sandbox. One that falls asleep while it is open stays asleep.
  const [sleeper] = useState(task.sandbox.state === "sleeping" && task.id);
  useEffect(() => {
    if (sleeper) resume({ task: sleeper });
  }, [sleeper, resume]);
  if (task.sandbox.state === "running") return <Ports key={task.id} taskId={task.id} />;
  return (
    <div className="relative min-h-0 flex-1 bg-[#14161b]">
      <ScreenNotice task={task} stream={{ state: "connecting" }} />
    </div>
  );
}
