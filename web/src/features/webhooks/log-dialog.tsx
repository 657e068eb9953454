import { type DeliveryState, plural, type Webhook, type WebhookDelivery, webhookApi } from "@deskhand/protocol";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { formatClock } from "../../data/format/format.ts";
import { api } from "../../data/index.ts";
import { Badge, Button, CallButton, Dialog, RowList, Segmented, TimeAgo, type Tone } from "../../ui/index.ts";

const PAGE = 50;
const MOST = 1000;

const states: Record<DeliveryState, { label: string; tone: Tone }> = {
  waiting: { label: "Waiting", tone: "warning" },
  delivered: { label: "Delivered", tone: "success" },
  failed: { label: "Failed", tone: "danger" },
};
const filters = [
  { value: "all", label: "All" },
  { value: "waiting", label: "Waiting" },
  { value: "failed", label: "Failed" },
] as const;

function DeliveryRow({ webhook, delivery }: { webhook: Webhook; delivery: WebhookDelivery }): ReactNode {
  const { id, type, state, attempts, problem, body, createdAt, dueAt } = delivery;
  const next = dueAt && !webhook.paused ? ` The next try is at ${formatClock(Date.parse(dueAt))}.` : "";
  return (
    <li className="relative px-4 py-2">
      <details>
        <summary className="mr-24 cursor-pointer space-x-2 py-1">
          <span className="font-mono text-xs">{type}</span>
          <Badge tone={states[state].tone}>{states[state].label}</Badge>
          <TimeAgo at={createdAt} className="text-xs whitespace-nowrap text-muted" />
          {problem && (
            <span className="block text-xs text-muted wrap-anywhere">
              {problem} It was tried {plural(attempts, "time")}.{next}
            </span>
          )}
        </summary>
        <pre className="mt-1 rounded-md bg-subtle p-2 text-xs whitespace-pre-wrap wrap-anywhere">
          {`webhook-id: ${id}\n\n${JSON.stringify(JSON.parse(body), null, 2)}`}
        </pre>
      </details>
      <CallButton
        size="sm"
        className="absolute top-2 right-4"
        disabled={webhook.paused !== null}
        route={webhookApi.sendAgain}
        input={{ webhook: webhook.id, delivery: id }}
      >
        Send again
      </CallButton>
    </li>
  );
}

export function LogDialog({ webhook, onClose }: { webhook: Webhook; onClose: () => void }): ReactNode {
  const [filter, setFilter] = useState<(typeof filters)[number]["value"]>("all");
  const [limit, setLimit] = useState(PAGE);
  const query = { state: filter === "all" ? undefined : filter, limit };
  const log = useQuery({
    queryKey: ["webhooks", webhook.id, query],
    queryFn: () => api.call(webhookApi.log, { webhook: webhook.id, query }),
    placeholderData: keepPreviousData,
  });
  return (
    <Dialog title="Deliveries" description={webhook.url} onClose={onClose}>
      <div className="flex flex-col gap-3">
        <div className="flex flex-wrap items-center justify-between gap-2">
          <Segmented label="Show" value={filter} options={filters} onChange={setFilter} />
          <CallButton
            size="sm"
            disabled={webhook.paused !== null}
            route={webhookApi.test}
            input={{ webhook: webhook.id }}
          >
            Send a test
          </CallButton>
        </div>
        <div className="rounded-lg border">
          <RowList query={log} label="Deliveries" empty="There are none.">
            {(delivery) => <DeliveryRow key={delivery.id} webhook={webhook} delivery={delivery} />}
          </RowList>
        </div>
        {log.data?.length === limit && limit < MOST && (
          <Button onClick={() => setLimit(limit + PAGE)}>Show more</Button>
        )}
      </div>
    </Dialog>
  );
}
