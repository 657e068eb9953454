import { formatCount, OPINIONS_TURN, type Task } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { useNameOf } from "../../data/index.ts";
import { Allowed, LinkButton, Pending } from "../../ui/index.ts";
import { paths } from "../../ui/navigation/index.ts";
import { BudgetForm } from "./budget-form.tsx";
import { useTaskUsage } from "./queries.ts";
import { costOf, UsageTable } from "./usage-table.tsx";

const compact = new Intl.NumberFormat("en", { notation: "compact" });

/** A task's running total, which leads to its Usage pane. */
export function TaskUsageLink({ task }: { task: Task }): ReactNode {
  const usage = useTaskUsage(task).data?.usage;
  return (
    <span className="-mx-1.5 flex tabular-nums">
      <LinkButton
        href={paths.task(task.id, "usage")}
        size="sm"
        variant="ghost"
        title={usage && `${formatCount(usage.total)} tokens`}
      >
        <span className="sr-only">Usage: </span>
        {usage ? (costOf(usage) ?? `${compact.format(usage.total)} tokens`) : "Tokens"}
      </LinkButton>
    </span>
  );
}

/** A task's tokens by turn, and its budget. */
export function UsageTab({ task }: { task: Task }): ReactNode {
  const { data, error, refetch } = useTaskUsage(task);
  const nameOf = useNameOf();
  if (!data) return <Pending error={error} onRetry={refetch} />;
  const turns = data.turns.map(({ number, message, people, usage }) => ({
    key: String(number),
    label: (
      <>
        {[number === OPINIONS_TURN ? "Second opinions" : number, ...people.flatMap((one) => nameOf(one) ?? [])].join(
          " · ",
        )}{" "}
        <span className="ml-1 text-muted">{number === 0 ? "Before the first turn" : message}</span>
      </>
    ),
    usage,
  }));
  return (
    <section aria-label="Usage" className="min-h-0 flex-1 space-y-5 overflow-y-auto p-4">
      <p className="text-muted">Tokens as the provider reported them. At its budget, the task pauses and asks you.</p>
      {turns.length > 0 ? (
        <UsageTable heading="Turn" rows={turns} total={data.usage} />
      ) : (
        <p>The model has not been asked anything yet.</p>
      )}
      <Allowed to="work">
        <BudgetForm task={task} report={data} />
      </Allowed>
    </section>
  );
}
