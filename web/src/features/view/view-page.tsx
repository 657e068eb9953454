import { ApiError, shareApi, sockets, type Task } from "@deskhand/protocol";
import { useQuery, useQueryClient } from "@tanstack/react-query";
import { Eye, Link2Off } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { formatMoment } from "../../data/format/format.ts";
import { api, DataProvider, keys, socketUrl, useConnection, useEvents } from "../../data/index.ts";
import { ReadOnly } from "../../data/read-only.ts";
import { loadTasks } from "../../data/task-events.ts";
import { Activity, Badge, Empty, ErrorState, Loading, Pending, StageBadge } from "../../ui/index.ts";
import { Logo } from "../../ui/logo.tsx";
import { useWindowEvent } from "../../ui/use-window-event.ts";
import { Screen } from "../screen/screen.tsx";
import { Thread } from "../thread/thread.tsx";

interface Opened {
  taskId: string;
  expiresAt: string;
}

function Watched({ task, expiresAt }: { task: Task; expiresAt: string }): ReactNode {
  const lost = useConnection() === "lost";
  useEffect(() => {
    document.title = `${task.title} · Deskhand`;
  }, [task.title]);
  return (
    <>
      <header className="flex h-12 shrink-0 items-center gap-2 border-b px-3">
        <Logo size={20} />
        <h1 className="truncate font-medium">{task.title}</h1>
        <StageBadge task={task} />
        <span className="ml-auto shrink-0 text-xs text-muted max-sm:hidden">Until {formatMoment(expiresAt)}</span>
        <Badge className="max-sm:ml-auto" icon={Eye}>
          View only
        </Badge>
      </header>
      <div className="flex min-h-0 flex-1 max-lg:flex-col">
        <div className="min-w-0 max-lg:aspect-16/10 max-lg:max-h-[50dvh] max-lg:w-full lg:flex-1">
          <Screen task={task} />
        </div>
        <div className="flex min-h-0 flex-col max-lg:flex-1 lg:w-95 lg:border-l">
          <div className="flex h-10 shrink-0 items-center gap-3 border-b px-3">
            <h2 className="font-medium">Thread</h2>
            <span role="status" className="mr-auto flex">
              {lost ? <Badge tone="warning">Reconnecting</Badge> : <Activity task={{ ...task, needs: null }} />}
            </span>
            {task.model?.scripted && <Badge>scripted model</Badge>}
          </div>
          <Thread task={task} />
        </div>
      </div>
    </>
  );
}

function Watching({ taskId, expiresAt }: Opened): ReactNode {
  const events = useEvents();
  const queries = useQueryClient();
  const load = async () => [await api.call(shareApi.task, { task: taskId })];
  const { data, error, refetch } = useQuery({
    queryKey: keys.task(taskId),
    queryFn: async () => (await loadTasks(events, () => true, load))[0],
  });
  // A browser hides why a socket was refused; a request tells whether the link has ended.
  useEffect(
    () =>
      events.subscribe(
        (event) => event.type === "connection" && event.state === "lost" && void queries.invalidateQueries(),
      ),
    [events, queries],
  );
  if (data) return <Watched task={data} expiresAt={expiresAt} />;
  return <Pending error={error} onRetry={refetch} />;
}

function Ended(): ReactNode {
  return (
    <>
      <h1 className="sr-only">Deskhand</h1>
      <Empty icon={Link2Off} title="This link has ended">
        It has expired, was revoked, or was not copied whole. Ask whoever sent it for a new one.
      </Empty>
    </>
  );
}

/** All that a view-only link shows. Its code is the address's fragment. */
export function ViewPage(): ReactNode {
  const [state, setState] = useState<Opened | { error: unknown } | "ended">();
  useEffect(() => {
    api.call(shareApi.open, { body: { code: location.hash.slice(1) } }).then(setState, (error: unknown) => {
      setState(error instanceof ApiError && [400, 401, 429].includes(error.status) ? "ended" : { error });
    });
  }, []);
  useWindowEvent("hashchange", () => location.reload());

  function content(): ReactNode {
    if (state === undefined) return <Loading />;
    if (state === "ended") return <Ended />;
    if ("error" in state) return <ErrorState error={state.error} onRetry={() => location.reload()} />;
    return (
      <DataProvider eventsUrl={socketUrl(sockets.view, { task: state.taskId })} onSignedOut={() => setState("ended")}>
        <ReadOnly value={true}>
          <Watching {...state} />
        </ReadOnly>
      </DataProvider>
    );
  }
  return <main className="flex h-dvh flex-col bg-surface">{content()}</main>;
}
