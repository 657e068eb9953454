import { inArray } from "drizzle-orm";
import type { Job, Jobs } from "../../base/jobs/jobs.ts";
import type { Log } from "../../base/log.ts";
import type { Feature } from "../../work/feature.ts";
import { removedPeople } from "../../work/people/queries.ts";
import { lanes } from "../outgoing/lanes.ts";
import { queueNotices } from "./queue.ts";
import { notificationRoutes, type RoutesNeeds } from "./routes.ts";
import { sendWaiting, waitingChannels } from "./send.ts";
import { channels } from "./tables.ts";

export function notifications(needs: RoutesNeeds & { jobs: Pick<Jobs, "wake">; log: Log }): Feature {
  const { db, jobs, relay, roster } = needs;
  const sender = lanes(needs, {
    name: "notifications-send",
    waiting: () => waitingChannels(needs),
    send: (id) => sendWaiting(needs, id),
  });
  const removed = removedPeople(db);
  const forget: Job = {
    name: "notifications-forget",
    atStart: true,
    wakesOn: (change) => change.type === "person.changed" && change.removed,
    run: async () => void (await db.delete(channels).where(inArray(channels.userId, removed))),
  };
  relay.listen({
    sender,
    hasSubscribers: async () => (await db.$count(channels)) > 0,
    take: (tx, happenings) => queueNotices(tx, roster, happenings),
  });
  return { routes: notificationRoutes(needs, () => jobs.wake(sender)), jobs: [sender, forget] };
}
