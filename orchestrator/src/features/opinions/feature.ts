import { opinionApi } from "@deskhand/protocol";
import type { Assignment } from "@deskhand/protocol/link";
import { eq } from "drizzle-orm";
import { notFound } from "../../base/errors.ts";
import type { OutwardHandler } from "../../base/outward.ts";
import { done, handle } from "../../base/routes/handler.ts";
import { committedWork } from "../../services/git/committed.ts";
import type { Feature } from "../../work/feature.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { type AlwaysNeeds, alwaysAsk } from "./always.ts";
import { ask, rangesOf } from "./ask.ts";
import { type CommentNeeds, createComments } from "./comments.ts";
import { type FollowNeeds, followReviewers } from "./follow.ts";
import { changed, isOpen, listOpinions } from "./store.ts";
import { opinions } from "./tables.ts";
import { commentService, equipReviewer } from "./tool.ts";

type Needs = AlwaysNeeds & FollowNeeds & CommentNeeds & { relay: OutwardHandler };

/** Second opinions: reviews of a task's commits by another agent. */
export function secondOpinions(needs: Needs): Feature & { equipReviewer(given: Assignment): Promise<Assignment> } {
  const { db, bus, relay } = needs;
  const comments = createComments(needs);
  const forReviewers = commentService(needs);

  const routes = [
    handle(opinionApi.list, async ({ params }) => listOpinions(needs, await findTask(db, params.task))),
    handle(opinionApi.ask, async ({ params, body, actor }) => {
      const task = await findTask(db, params.task);
      const id = await ask(needs, task, await rangesOf(needs, task, await committedWork(needs, task)), body, actor);
      const opinion = (await listOpinions(needs, task)).find((each) => each.id === id);
      if (!opinion) throw notFound("task", task.id);
      return opinion;
    }),
    handle(opinionApi.cancel, async ({ params }) => {
      const { id } = await findTask(db, params.task);
      await db
        .update(opinions)
        .set({ state: "cancelled", endedAt: new Date() })
        .where(isOpen(eq(opinions.taskId, id)));
      bus.publish(changed(id));
      return done();
    }),
    handle(opinionApi.change, ({ params, body }) => comments.change(params.task, body).then(done)),
    handle(opinionApi.send, ({ params, body, actor }) => comments.send(params.task, body.comments, actor).then(done)),
  ];

  // It takes the relay's place, so that no call of a reviewer's reaches an integration.
  const integrations: OutwardHandler = {
    async request(caller, request, response) {
      const { reviewOf } = await findTask(db, caller.taskId);
      return (reviewOf ? forReviewers : relay).request(caller, request, response);
    },
  };

  return {
    routes,
    outward: { integrations },
    jobs: [...followReviewers(needs), ...alwaysAsk(needs)],
    equipReviewer: (assignment) => equipReviewer(needs, assignment),
  };
}
