import { followUpApi } from "@deskhand/protocol";
import { handle } from "../../base/routes/handler.ts";
import type { Once } from "../../engine/tasks/once.ts";
import { withReadable } from "../../services/files/access.ts";
import type { Feature } from "../../work/feature.ts";
import { type FollowUpNeeds, followUp } from "./follow-up.ts";

export function followUps(needs: FollowUpNeeds & { once: Once }): Feature {
  const routes = [
    handle(followUpApi.start, ({ params: { task }, body: { key, ...input }, actor: by, subject }) =>
      needs.once.task(`follow-up:${task}`, by, key, async (creationKey) =>
        followUp(needs, task, await withReadable(needs.db, subject, input), { by, creationKey }),
      ),
    ),
  ];
  return { routes };
}
