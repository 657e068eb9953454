import { type Task, type TaskUsage, usageApi } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { useCall } from "../../data/index.ts";
import { Button, ErrorText, Field, Form, Input, useDraft } from "../../ui/index.ts";
import { limitOf } from "../settings-form/fields.ts";

/** Twice what is used, rounded up to two figures. */
function roomAbove(used: number): number {
  const step = 10 ** (Math.floor(Math.log10(2 * used)) - 1);
  return Number((Math.ceil((2 * used) / step) * step).toPrecision(3));
}

/** A task's own budget. For a paused task it shows only the limits that were reached, with higher ones filled in. */
export function BudgetForm({ task, report }: { task: Task; report: TaskUsage }): ReactNode {
  const { usage, budget, ownBudget } = report;
  const paused = report.paused && !report.pausedForMonth;
  const [edits, setEdits] = useDraft<{ tokens?: string; cost?: string }>(`${task.projectId}/${task.id}/budget`);
  const save = useCall(usageApi.setBudget, { onSuccess: () => setEdits(null) });
  const all = [
    { key: "tokens", label: "Budget in tokens", used: usage.total, step: 1 },
    { key: "cost", label: "Budget in US dollars", used: usage.cost ?? 0, step: "any" },
  ] as const;
  const limits = all
    .filter(({ key, used }) => !paused || used >= (budget[key] ?? Number.POSITIVE_INFINITY))
    .map((limit) => ({
      ...limit,
      value: edits?.[limit.key] ?? String(paused ? roomAbove(limit.used) : (ownBudget[limit.key] ?? "")),
    }));

  function submit(): void {
    save.mutate({ task: task.id, body: Object.fromEntries(limits.map(({ key, value }) => [key, limitOf(value)])) });
  }

  const stillPaused = paused && save.data?.paused && new Error("The task has already used that much. Give it more.");
  return (
    <Form onSubmit={submit} className="space-y-2">
      <div className="flex flex-wrap items-end gap-2">
        {limits.map(({ key, label, step, value }) => (
          <Field key={key} label={label} className="w-40">
            <Input
              type="number"
              required={paused}
              min={0}
              step={step}
              value={value}
              placeholder={ownBudget[key] === null ? String(budget[key] ?? "No limit") : "The project's"}
              onChange={({ target }) => setEdits({ ...edits, [key]: target.value })}
            />
          </Field>
        ))}
        <Button type="submit" variant={paused ? "primary" : "secondary"} busy={save.isPending}>
          {paused ? "Raise and go on" : "Save"}
        </Button>
        <span role="status" className="self-end pb-1.5 text-xs text-muted">
          {!paused && (edits ? "Not saved" : save.isSuccess && "Saved")}
        </span>
      </div>
      <ErrorText error={save.error ?? stillPaused} />
    </Form>
  );
}
