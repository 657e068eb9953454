import { comparisonApi } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import { type Handler, handle } from "../../base/routes/handler.ts";
import { findProject } from "../../work/projects/queries.ts";
import type { Comparisons } from "./comparisons.ts";
import type { Fork } from "./fork.ts";

export function comparisonRoutes(db: Db, comparisons: Comparisons, fork: Fork): Handler[] {
  return [
    handle(comparisonApi.start, async ({ params, body }) =>
      comparisons.start((await findProject(db, params.project)).id, body),
    ),
    handle(comparisonApi.fork, ({ params, body }) => fork(params.task, body)),
    handle(comparisonApi.keep, ({ params }) => comparisons.keep(params.task)),
  ];
}
