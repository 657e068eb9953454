import { comparisonApi } from "@deskhand/protocol";
import type { Transact } from "../../base/events/transact.ts";
import { handle } from "../../base/routes/handler.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import type { Feature } from "../../work/feature.ts";
import { findProject } from "../../work/projects/queries.ts";
import { createComparisons } from "./comparisons.ts";
import { createFork, type ForkNeeds } from "./fork.ts";

type Needs = ForkNeeds & { transact: Transact; withIssues: Workflow };

export function comparisons(needs: Needs): Feature {
  const { db, transact } = needs;
  const comparisons = createComparisons({ db, transact, workflow: needs.withIssues });
  const fork = createFork(needs);
  const routes = [
    handle(comparisonApi.start, async ({ params, body, actor }) =>
      comparisons.start((await findProject(db, params.project)).id, body, actor),
    ),
    handle(comparisonApi.fork, ({ params, body, actor }) => fork(params.task, body, actor)),
    handle(comparisonApi.keep, ({ params, actor }) => comparisons.keep(params.task, actor)),
  ];
  return { routes };
}
