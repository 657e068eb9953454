import { shareApi } from "@deskhand/protocol";
import { type ReactNode, useState } from "react";
import { isLocal, useCall } from "../../data/index.ts";
import { Banner, Button, Dialog, ErrorText, expendable, Field, Form, Select } from "../../ui/index.ts";
import { DAY, HOUR } from "./lifetime.tsx";
import { SecretOnce } from "./secret-once.tsx";
import { ShareList } from "./share-list.tsx";

const lifetimes = { "1 hour": HOUR, "1 day": DAY, "7 days": 7 * DAY, "30 days": 30 * DAY };

export function ShareDialog({ taskId, onClose }: { taskId: string; onClose: () => void }): ReactNode {
  const [seconds, setSeconds] = useState(DAY);
  const create = useCall(shareApi.create, { gcTime: 0 });
  return (
    <Dialog
      onClose={onClose}
      title="Share a view-only link"
      description="Whoever has the link sees this task's desktop and its whole thread, and can change nothing."
    >
      <div className="space-y-4">
        <Form
          {...expendable}
          onSubmit={() => create.mutate({ task: taskId, body: { seconds } })}
          className="flex items-end gap-2"
        >
          <Field label="Expires after" className="flex-1">
            <Select value={seconds} onChange={({ target }) => setSeconds(Number(target.value))}>
              {Object.entries(lifetimes).map(([label, value]) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
            </Select>
          </Field>
          <Button type="submit" variant="primary" busy={create.isPending}>
            Make a link
          </Button>
        </Form>
        <ErrorText error={create.error} />
        {create.data && <SecretOnce key={create.data.id} label="Link" value={create.data.url} />}
        {create.data && isLocal(create.data.url) && (
          <Banner>This address works only on this machine. Set DESKHAND_URL to one that others can reach.</Banner>
        )}
        <div className="rounded-lg border">
          <ShareList taskId={taskId} />
        </div>
      </div>
    </Dialog>
  );
}
