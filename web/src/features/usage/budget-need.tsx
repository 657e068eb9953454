import type { Need, Task } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { Allowed, ErrorText, LinkButton } from "../../ui/index.ts";
import { paths } from "../../ui/navigation/index.ts";
import { BudgetForm } from "./budget-form.tsx";
import { useTaskUsage } from "./queries.ts";

export function BudgetNeed({ task, need }: { task: Task; need: Need }): ReactNode {
  const { data, error } = useTaskUsage(task);
  return (
    <>
      <p>{need.text}</p>
      {data?.paused && !data.pausedForMonth && (
        <Allowed to="work">
          <BudgetForm task={task} report={data} />
        </Allowed>
      )}
      {data?.pausedForMonth && (
        <Allowed to="administer">
          <div className="flex">
            <LinkButton href={`${paths.settings}#usage`}>Change monthly budgets</LinkButton>
          </div>
        </Allowed>
      )}
      <ErrorText error={error} />
    </>
  );
}

/** The question at the end of a paused task's thread. */
export function BudgetCard({ task }: { task: Task }): ReactNode {
  if (task.needs?.kind !== "budget") return null;
  return (
    <section aria-label="Budget reached" className="space-y-2 rounded-lg border p-3 shadow-xs">
      <h3 className="font-medium">Raise the budget?</h3>
      <BudgetNeed task={task} need={task.needs} />
    </section>
  );
}
