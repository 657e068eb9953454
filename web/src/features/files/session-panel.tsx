import { fileApi, type Task, taskApi } from "@deskhand/protocol";
import { CircleAlert, Hourglass, Moon, Power, RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../../data/index.ts";
import { Button, CallButton, Empty, useNow } from "../../ui/index.ts";
import { explain } from "../screen/explain.ts";
import { nameOf } from "./file-paths.ts";
import { Panel } from "./panel.tsx";
import { SessionBrowser } from "./session-browser.tsx";
import { sandboxJob } from "./upload-jobs.ts";
import type { Picked } from "./uploads/picked.ts";
import { useUploadQueue } from "./uploads/provider.tsx";
import { UploadList } from "./uploads/upload-list.tsx";
import type { Copies } from "./use-copies.ts";

const icons = { busy: Hourglass, waiting: Hourglass, asleep: Moon, ended: Power, failed: CircleAlert };

function NotAwake({ task }: { task: Task }): ReactNode {
  const why = explain(task, { state: "connecting" }, useNow(1000));
  if (!why) return null;
  const asleep = why.mood === "asleep";
  return (
    <div className="min-h-0 flex-1 overflow-y-auto border-t">
      <Empty
        icon={icons[why.mood]}
        title={asleep ? "The sandbox is asleep" : why.title}
        action={
          why.action && (
            <CallButton route={why.action === "Start" ? taskApi.start : taskApi.resume} input={{ task: task.id }}>
              {why.action}
            </CallButton>
          )
        }
      >
        {asleep
          ? "Its files are kept. Wake it to see them."
          : (task.sandbox.reason ?? "The sandbox's files are shown here while it is awake.")}
      </Empty>
    </div>
  );
}

export function SessionPanel({ task, scope, copies }: { task: Task; scope: string; copies: Copies }): ReactNode {
  const awake = task.sandbox.state === "running";
  const queue = useUploadQueue(`session:${task.id}`);
  const onFiles = (picked: Picked[]) => queue.add([sandboxJob(task.id, picked)]);
  const onStored = (path: string) =>
    copies.transfer(nameOf(path), async () => (await api.call(fileApi.find, { scope, query: { path } })).id);
  return (
    <Panel
      title="Session files"
      drop={{ onFiles, onStored }}
      dropHint="Drop to copy into ~/inputs"
      actions={
        awake && (
          <Button
            size="sm"
            icon={RefreshCw}
            title="Store ~/outputs, and what the project's patterns match, now"
            onClick={() => copies.sync("the outputs", [])}
          >
            Sync outputs
          </Button>
        )
      }
    >
      {awake ? <SessionBrowser task={task.id} copies={copies} /> : <NotAwake task={task} />}
      <UploadList queue={queue} className="border-t p-2" />
    </Panel>
  );
}
