import { isNull } from "drizzle-orm";
import type { Job, Jobs } from "../../base/jobs/jobs.ts";
import type { Log } from "../../base/log.ts";
import type { Settings } from "../../base/settings/settings.ts";
import type { Feature } from "../../work/feature.ts";
import { lanes } from "../outgoing/lanes.ts";
import { queueDeliveries, trimLogs } from "./queue.ts";
import { type RoutesNeeds, webhookRoutes } from "./routes.ts";
import { pauseIfBarred, sendNext, waitingWebhooks } from "./send.ts";
import { webhooks as table } from "./tables.ts";

type WebhooksNeeds = RoutesNeeds & { jobs: Pick<Jobs, "wake">; log: Log; settings: Pick<Settings, "url"> };

const TRIM_MS = 10 * 60_000;

export function webhooks(needs: WebhooksNeeds): Feature {
  const { db, jobs, relay, roster, settings } = needs;
  const active = isNull(table.paused);
  let closed = false;

  const sender = lanes(needs, {
    name: "webhooks-send",
    waiting: () => waitingWebhooks(db),
    async send(id) {
      while (!closed && (await sendNext(needs, id)));
    },
  });
  const pause: Job = {
    name: "webhooks-pause",
    atStart: true,
    wakesOn: ({ type }) => type === "person.changed" || type === "role.changed",
    async run() {
      for (const webhook of await db.select().from(table).where(active)) await pauseIfBarred(needs, webhook);
    },
  };
  relay.listen({
    sender,
    hasSubscribers: async () => (await db.$count(table, active)) > 0,
    take: (tx, happenings) => queueDeliveries(tx, { roster, url: settings.url }, happenings),
  });

  return {
    routes: webhookRoutes(needs, () => jobs.wake(sender)),
    jobs: [sender, pause, { name: "webhooks-trim", everyMs: TRIM_MS, run: () => trimLogs(db) }],
    close() {
      closed = true;
    },
  };
}
