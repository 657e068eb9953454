import { usageApi } from "@deskhand/protocol";
import type { Db } from "../../../base/db/db.ts";
import { done, type Handler, handle } from "../../../base/routes/handler.ts";
import { personOf } from "../../../work/people/allowed.ts";
import type { Budgets } from "../usage/budgets.ts";
import { personUsage, usageByPerson } from "../usage/monthly.ts";
import { projectUsage, taskUsage } from "../usage/reports.ts";
import type { Prices } from "./prices.ts";

export function usageRoutes(db: Db, budgets: Budgets, prices: Prices): Handler[] {
  return [
    handle(usageApi.task, ({ params }) => taskUsage(db, params.task)),
    handle(usageApi.project, ({ params }) => projectUsage(db, params.project)),
    handle(usageApi.setBudget, async ({ params, body, actor }) => {
      await budgets.set(params.task, body, actor);
      return taskUsage(db, params.task);
    }),
    handle(usageApi.own, ({ query, subject }) => personUsage(db, personOf(subject).id, query.month)),
    handle(usageApi.people, ({ query }) => usageByPerson(db, query.month)),
    handle(usageApi.setMonthlyBudget, async ({ params, body, actor }) =>
      personUsage(db, await budgets.setMonthly(params.user, body, actor)),
    ),
    handle(usageApi.prices, () => prices.list()),
    handle(usageApi.setPrice, ({ body }) => prices.set(body)),
    handle(usageApi.removePrice, ({ query }) => prices.remove(query).then(done)),
  ];
}
