import { type NotificationSettings, notificationApi } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { useCall } from "../../data/index.ts";
import { Button, Dialog, DialogFooter, DialogForm, Field, Input } from "../../ui/index.ts";

interface Props {
  kind: "mail" | "chat";
  settings: NotificationSettings;
  onClose: () => void;
}

export function AddressDialog({ kind, settings: { canMail, email }, onClose }: Props): ReactNode {
  const add = useCall(notificationApi.add, { gcTime: 0, onSuccess: onClose });
  if (kind === "mail" && !canMail) {
    const why = "Whoever runs it can set DESKHAND_SMTP_URL and DESKHAND_MAIL_FROM, and start it again.";
    return (
      <Dialog title="This server sends no mail" description={why} size="sm" onClose={onClose}>
        <DialogFooter>
          <Button onClick={onClose}>Go back</Button>
        </DialogFooter>
      </Dialog>
    );
  }
  return (
    <Dialog title={kind === "mail" ? "Notify me by mail" : "Notify me in a chat"} onClose={onClose}>
      <DialogForm
        label="Add"
        call={add}
        onCancel={onClose}
        onSubmit={(field) => add.mutate({ body: { kind, address: field("address") } })}
      >
        {kind === "mail" ? (
          <Field label="Mail address">
            <Input required name="address" type="email" defaultValue={email ?? ""} />
          </Field>
        ) : (
          <Field
            label="Incoming webhook"
            hint="From Slack, or a chat that takes Slack's messages. Whoever can read that channel sees your tasks' titles and questions."
          >
            <Input required name="address" type="url" autoComplete="off" placeholder="https://" />
          </Field>
        )}
      </DialogForm>
    </Dialog>
  );
}
