import { formatCount, type Task } from "@deskhand/protocol";
import { type ReactNode, useState } from "react";
import { Button, Dialog, Pending } from "../../ui/index.ts";
import { BudgetForm } from "./budget-form.tsx";
import { useTaskUsage } from "./queries.ts";
import { costOf, UsageTable } from "./usage-table.tsx";

const compact = new Intl.NumberFormat("en", { notation: "compact" });

/** A task's running total, which opens its tokens by turn and its budget. */
export function TaskUsageButton({ task }: { task: Task }): ReactNode {
  const [open, setOpen] = useState(false);
  const { data, error, refetch } = useTaskUsage(task);
  const summary = data && (costOf(data.usage) ?? `${compact.format(data.usage.total)} tokens`);
  const turns = data?.turns.map(({ number, message, usage }) => ({
    key: String(number),
    label: (
      <>
        {number} <span className="ml-1 text-muted">{number === 0 ? "Before the first turn" : message}</span>
      </>
    ),
    usage,
  }));
  return (
    <>
      <Button
        size="sm"
        variant="ghost"
        title={data && `${formatCount(data.usage.total)} tokens`}
        className="-mx-1.5 tabular-nums"
        onClick={() => setOpen(true)}
      >
        <span className="sr-only">Usage: </span>
        {summary ?? "Tokens"}
      </Button>
      <Dialog
        open={open}
        onClose={() => setOpen(false)}
        size="lg"
        title="Usage"
        description="Tokens as the provider reported them. At its budget, the task pauses and asks you."
      >
        {!data && <Pending error={error} onRetry={refetch} />}
        {data && (
          <div className="space-y-5">
            {turns?.length ? (
              <UsageTable heading="Turn" rows={turns} total={data.usage} />
            ) : (
              <p className="text-muted">The model has not been asked anything yet.</p>
            )}
            <BudgetForm task={task} report={data} />
          </div>
        )}
      </Dialog>
    </>
  );
}
