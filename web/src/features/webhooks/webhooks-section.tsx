import { type Webhook, webhookApi } from "@deskhand/protocol";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { api, useProject, useReply } from "../../data/index.ts";
import { CallButton, DialogButton, RemoveButton, Row, RowList, Section } from "../../ui/index.ts";
import { LogDialog } from "./log-dialog.tsx";
import { NewWebhookDialog } from "./new-webhook-dialog.tsx";

function WebhookRow({ webhook }: { webhook: Webhook }): ReactNode {
  const { id, url, projectId, events, paused, problem } = webhook;
  const project = useProject(projectId ?? "").data;
  return (
    <Row
      aria-label={url}
      heading={url}
      detail={
        <>
          <p>
            {projectId === null ? "All projects" : (project?.name ?? "One project")} ·{" "}
            {events?.join(", ") ?? "all events"}
          </p>
          {(paused ?? problem) && <p className="text-danger">{paused ? `Paused. ${paused}` : problem}</p>}
        </>
      }
    >
      {paused && (
        <CallButton size="sm" route={webhookApi.resume} input={{ webhook: id }}>
          Resume
        </CallButton>
      )}
      <DialogButton size="sm" dialog={(close) => <LogDialog webhook={webhook} onClose={close} />}>
        Deliveries
      </DialogButton>
      <RemoveButton
        label={`Remove the webhook to ${new URL(url).host}`}
        description="Its log goes with it, and what still waits is not sent."
        confirmLabel="Remove webhook"
        onConfirm={() => api.call(webhookApi.remove, { webhook: id })}
      />
    </Row>
  );
}

export function WebhooksSection(): ReactNode {
  const webhooks = useReply(["webhooks"], webhookApi.list, {});
  return (
    <Section
      id="webhooks"
      title="Webhooks"
      about="Send what happens in your projects to another system."
      action={
        <DialogButton icon={Plus} dialog={(close) => <NewWebhookDialog onClose={close} />}>
          New webhook
        </DialogButton>
      }
    >
      <RowList query={webhooks} label="Webhooks" empty="You have no webhooks.">
        {(webhook) => <WebhookRow key={webhook.id} webhook={webhook} />}
      </RowList>
    </Section>
  );
}
