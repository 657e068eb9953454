import { useMutation, useQuery } from "@tanstack/react-query";
import { Mail, MessageSquare, MonitorSmartphone } from "lucide-react";
import type { ReactNode } from "react";
import { Button, DialogButton, ErrorText, Pending, Section } from "../../ui/index.ts";
import { AddressDialog } from "./address-dialog.tsx";
import { ChannelRow } from "./channel-row.tsx";
import { pushObstacle, settingsQuery, startPush, useKeptPush } from "./push.ts";

function Channels(): ReactNode {
  const { data: settings, error, refetch } = useQuery(settingsQuery);
  const [kept, setKept] = useKeptPush();
  const push = useMutation({ mutationFn: startPush, onSuccess: (started) => setKept(started) });
  if (!settings) return <Pending error={error} onRetry={refetch} />;
  const { channels } = settings;
  const whyNot = pushObstacle();
  const dialog = (kind: "mail" | "chat") => (close: () => void) => (
    <AddressDialog kind={kind} settings={settings} onClose={close} />
  );
  return (
    <>
      {channels.length > 0 && (
        <ul aria-label="Where you are notified" className="divide-y border-b">
          {channels.map((channel) => (
            <ChannelRow key={channel.id} channel={channel} />
          ))}
        </ul>
      )}
      <div className="space-y-2 px-4 py-2.5">
        <div className="flex flex-wrap gap-2">
          {!channels.some(({ id }) => id === kept?.id) && (
            <Button
              icon={MonitorSmartphone}
              disabled={whyNot !== null}
              busy={push.isPending}
              onClick={() => push.mutate(settings)}
            >
              Push to this browser
            </Button>
          )}
          <DialogButton icon={Mail} dialog={dialog("mail")}>
            Add mail
          </DialogButton>
          <DialogButton icon={MessageSquare} dialog={dialog("chat")}>
            Add Slack or a chat
          </DialogButton>
        </div>
        {whyNot && <p className="text-xs text-muted">{whyNot}</p>}
        <ErrorText error={push.error} />
      </div>
    </>
  );
}

export function NotificationsSection(): ReactNode {
  return (
    <Section
      id="notifications"
      title="Notifications"
      about="Hear of what needs you and what has finished, even with Deskhand closed."
    >
      <Channels />
    </Section>
  );
}
