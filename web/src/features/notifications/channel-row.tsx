import { type Channel, notificationApi } from "@deskhand/protocol";
import { Mail, MessageSquare, MonitorSmartphone } from "lucide-react";
import type { ReactNode } from "react";
import { api, useCall } from "../../data/index.ts";
import { Badge, Button, RemoveButton, Switch, toast } from "../../ui/index.ts";
import { useKeptPush } from "./push.ts";

const icons = { push: MonitorSmartphone, mail: Mail, chat: MessageSquare };

export function ChannelRow({ channel }: { channel: Channel }): ReactNode {
  const { id, kind, name, problem } = channel;
  const change = useCall(notificationApi.change, { onError: toast.error });
  const test = useCall(notificationApi.test, { onSuccess: () => toast.success("Sent."), onError: toast.error });
  const [kept, setKept] = useKeptPush();
  const isHere = kept?.id === id;
  const Icon = icons[kind];
  return (
    <li aria-label={name} className="space-y-2 px-4 py-2.5">
      <div className="flex items-center gap-2">
        <Icon aria-hidden className="size-4 shrink-0 text-muted" />
        <p className="truncate font-medium">{name}</p>
        {isHere && <Badge tone="accent">This browser</Badge>}
        <span className="ml-auto flex">
          <RemoveButton
            label={`Stop notifying ${name}`}
            description="Nothing more is sent there."
            confirmLabel="Stop notifying"
            onConfirm={() => api.call(notificationApi.remove, { channel: id }).then(() => isHere && setKept(null))}
          />
        </span>
      </div>
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
        <Switch
          label="Needs you"
          checked={channel.needs}
          onCheckedChange={(needs) => change.mutate({ channel: id, body: { needs } })}
        />
        <Switch
          label="Finished"
          checked={channel.finished}
          onCheckedChange={(finished) => change.mutate({ channel: id, body: { finished } })}
        />
        <Button size="sm" className="ml-auto" busy={test.isPending} onClick={() => test.mutate({ channel: id })}>
          Send a test
        </Button>
      </div>
      {problem && <p className="text-xs text-danger wrap-anywhere">{problem}</p>}
    </li>
  );
}
