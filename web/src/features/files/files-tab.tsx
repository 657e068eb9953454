import type { Task } from "@deskhand/protocol";
import { Hourglass, X } from "lucide-react";
import type { ReactNode } from "react";
import { Allowed, Banner, Button, IconButton } from "../../ui/index.ts";
import { useSearchParam } from "../../ui/navigation/index.ts";
import { SessionPanel } from "./session-panel.tsx";
import { StoredPanel } from "./stored-panel.tsx";
import { storesOf } from "./stores.ts";
import { type Copies, useCopies } from "./use-copies.ts";

const tones = { running: "neutral", done: "success", failed: "danger" } as const;

function CopyBanners({ copies: { shown, start, dismiss } }: { copies: Copies }): ReactNode {
  return (
    <div className="max-h-40 shrink-0 space-y-1.5 overflow-y-auto border-t p-2 empty:hidden">
      {shown.map(({ copy, state, text }) => (
        <Banner
          key={copy.id}
          tone={tones[state]}
          icon={state === "running" ? Hourglass : undefined}
          actions={
            <>
              {state === "failed" && (
                <Button size="sm" onClick={() => start(copy)}>
                  Try again
                </Button>
              )}
              {state !== "running" && <IconButton icon={X} label="Dismiss" onClick={() => dismiss(copy)} />}
            </>
          }
        >
          {text}
        </Banner>
      ))}
    </div>
  );
}

export function FilesTab({ task }: { task: Task }): ReactNode {
  const copies = useCopies(task.id);
  const stores = storesOf(task);
  const [chosen] = useSearchParam("scope");
  const store = stores.find(({ value }) => value === chosen) ?? stores[0];
  return (
    <div className="@container flex min-h-0 flex-1 flex-col">
      <div className="flex min-h-0 flex-1 @max-xl:flex-col @max-xl:divide-y @xl:divide-x">
        <Allowed to="work">
          <SessionPanel task={task} scope={store.scope} copies={copies} />
        </Allowed>
        <StoredPanel task={task.id} store={store} stores={stores} copies={copies} />
      </div>
      <CopyBanners copies={copies} />
    </div>
  );
}
