import { WebhookEvent, webhookApi } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { useCall, useProjects } from "../../data/index.ts";
import { Dialog, DialogForm, DoneFooter, Field, Input, NamedOptions, type ReadField, Select } from "../../ui/index.ts";
import { SecretOnce } from "../access/secret-once.tsx";

export function NewWebhookDialog({ onClose }: { onClose: () => void }): ReactNode {
  const projects = useProjects().data ?? [];
  const add = useCall(webhookApi.add, { gcTime: 0 });
  function submit(field: ReadField): void {
    const chosen = WebhookEvent.options.filter(field);
    const events = chosen.length < WebhookEvent.options.length ? chosen : undefined;
    add.mutate({ body: { url: field("url"), project: field("project") || undefined, events } });
  }
  return (
    <Dialog title="New webhook" description="Each event is signed in the Standard Webhooks form." onClose={onClose}>
      {add.data ? (
        <>
          <SecretOnce label="Signing secret" value={add.data.secret} />
          <DoneFooter onClose={onClose} />
        </>
      ) : (
        <DialogForm label="Add the webhook" call={add} onSubmit={submit} onCancel={onClose}>
          <Field label="Address">
            <Input required name="url" type="url" autoComplete="off" placeholder="https://" />
          </Field>
          <Field label="Project">
            <Select name="project">
              <option value="">All that you can see</option>
              <NamedOptions of={projects} />
            </Select>
          </Field>
          <fieldset>
            <legend className="mb-1.5 font-medium">Events</legend>
            <div className="grid gap-x-4 sm:grid-cols-2">
              {WebhookEvent.options.map((type) => (
                <label key={type} className="flex h-7 items-center gap-2 font-mono text-xs">
                  <input type="checkbox" name={type} defaultChecked className="size-3.5 accent-accent-solid" />
                  {type}
                </label>
              ))}
            </div>
          </fieldset>
        </DialogForm>
      )}
    </Dialog>
  );
}
