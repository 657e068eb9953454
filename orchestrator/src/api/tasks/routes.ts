import { can, isNeedOf, isPending, startupApi, type Task, taskApi, threadApi } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import { notFound } from "../../base/errors.ts";
import { orAfter } from "../../base/patience.ts";
import { done, type Handler, handle } from "../../base/routes/handler.ts";
import type { Links } from "../../engine/links/links.ts";
import type { Once } from "../../engine/tasks/once.ts";
import type { WatchTask } from "../../engine/tasks/watch.ts";
import { withReadable } from "../../services/files/access.ts";
import type { Git } from "../../services/git/context/git.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import type { Feature } from "../../work/feature.ts";
import { ownKey } from "../../work/people/keys.ts";
import { askedProject } from "../../work/people/visible.ts";
import { findProject } from "../../work/projects/queries.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { findMessage } from "../../work/threads/entries.ts";
import { forLink } from "../../work/threads/for-link.ts";
import { pageOf } from "../../work/threads/pages.ts";
import type { TaskViews } from "./views.ts";

interface Dependencies {
  db: Db;
  workflow: Workflow;
  once: Once;
  views: TaskViews;
  watch: WatchTask;
  links: Pick<Links, "get">;
  git: Pick<Git, "retryPushes">;
  parts: Feature[];
}

const ACTIONS = ["start", "interrupt", "sleep", "stop", "cancel", "resume"] as const;

export function taskRoutes({ db, workflow, once, views, watch, links, git, parts }: Dependencies): Handler[] {
  const idOf = async (project: string) => (await findProject(db, project)).id;
  // A running sandbox with no link may be dead, with the restart not yet recorded.
  const isOver = ({ id, sandbox, settled, needs, checks }: Task) =>
    (settled ? !checks.some(isPending) : needs !== null) &&
    (sandbox.state !== "running" || links.get(id) !== undefined);
  return [
    handle(taskApi.list, async ({ subject, query: { project, before, ...filter } }) => {
      const projectId = await askedProject(db, subject, project);
      const last = before === undefined ? undefined : await findTask(db, before);
      if (last && !can(subject, "read", last)) throw notFound("task", last.id);
      return views.list({ ...filter, subject, projectId, beforeSerial: last?.serial });
    }),
    handle(taskApi.needs, async ({ query, subject }) =>
      (await views.needs(subject)).filter((task) => query.everyone || isNeedOf(task, subject)),
    ),
    handle(taskApi.create, async ({ params, body: { key, ...input }, actor: by, subject }) => {
      const projectId = await idOf(params.project);
      return once.task(`task:${projectId}`, by, key, async (creationKey) =>
        workflow.create(projectId, await withReadable(db, subject, input), { by, subject, creationKey }),
      );
    }),
    handle(taskApi.show, ({ params }) => views.show(params.task)),
    handle(taskApi.update, ({ params, body, actor }) => workflow.update(params.task, body, actor)),
    handle(taskApi.remove, ({ params, actor }) => workflow.remove(params.task, actor, "Deleted the task.").then(done)),
    handle(taskApi.wait, async ({ params, query, signal }) => {
      const late = orAfter(signal, query.seconds * 1000);
      for (;;) {
        await watch(params.task, isOver, late);
        await Promise.all(parts.map((part) => part.catchUp?.(params.task)));
        const task = await views.show(params.task);
        if (isOver(task) || late.aborted) return { timedOut: !isOver(task), task };
      }
    }),
    ...ACTIONS.map((action) => handle(taskApi[action], ({ params, actor }) => workflow[action](params.task, actor))),
    handle(taskApi.retryPush, async ({ params }) => {
      await git.retryPushes({ taskId: (await findTask(db, params.task)).id });
      return views.show(params.task);
    }),
    handle(startupApi.trial, async ({ params, actor }) => workflow.trial(await idOf(params.project), actor)),
    handle(threadApi.page, async ({ params, query, subject }) => {
      const page = await pageOf(db, (await findTask(db, params.task)).id, query);
      return subject.person ? page : { ...page, entries: page.entries.map(forLink) };
    }),
    handle(threadApi.findMessage, async ({ params, query, actor }) => ({
      message: await findMessage(db, (await findTask(db, params.task)).id, ownKey(actor, query.key)),
    })),
    handle(threadApi.say, async ({ params, body, actor, subject }) => {
      const message = { ...body, key: body.key && ownKey(actor, body.key) };
      return workflow.say(params.task, await withReadable(db, subject, message), actor);
    }),
  ];
}
