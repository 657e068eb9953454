import { threadApi } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import { type Handler, handle } from "../../base/routes/handler.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { pageOf } from "../../work/threads/pages.ts";

export function threadRoutes(db: Db, workflow: Workflow): Handler[] {
  return [
    handle(threadApi.page, async ({ params, query }) => pageOf(db, (await findTask(db, params.task)).id, query)),
    handle(threadApi.say, ({ params, body, actor }) => workflow.say(params.task, body, actor)),
  ];
}
