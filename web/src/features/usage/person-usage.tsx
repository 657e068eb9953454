import { describeBudget, formatCount, monthOf, type PersonUsage, usageApi } from "@deskhand/protocol";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Pencil } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, useCall, useMe } from "../../data/index.ts";
import {
  Badge,
  Dialog,
  DialogForm,
  DialogIconButton,
  Field,
  Input,
  Row,
  RowList,
  Section,
  Select,
} from "../../ui/index.ts";
import { limitOf } from "../settings-form/fields.ts";
import { costOf } from "./usage-table.tsx";

const MONTHS = 12;
const monthName = new Intl.DateTimeFormat(undefined, { month: "long", year: "numeric", timeZone: "UTC" });

function recentMonths(): Date[] {
  const now = new Date();
  return Array.from({ length: MONTHS }, (_, ago) => new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - ago)));
}

function BudgetDialog({
  report: { person, budget },
  onClose,
}: {
  report: PersonUsage;
  onClose: () => void;
}): ReactNode {
  const save = useCall(usageApi.setMonthlyBudget, { onSuccess: onClose });
  return (
    <Dialog
      onClose={onClose}
      size="sm"
      title={`Monthly budget of ${person.name}`}
      description="At either limit, the tasks that they pay for pause until the next month."
    >
      <DialogForm
        label="Save budget"
        call={save}
        onSubmit={(field) =>
          save.mutate({ user: person.id, body: { tokens: limitOf(field("tokens")), cost: limitOf(field("cost")) } })
        }
      >
        <Field label="Tokens" hint="Cached tokens count too.">
          <Input name="tokens" type="number" min={1} placeholder="No limit" defaultValue={budget.tokens ?? ""} />
        </Field>
        <Field label="US dollars" hint="Holds only for models that have a price.">
          <Input
            name="cost"
            type="number"
            min={0.01}
            step="any"
            placeholder="No limit"
            defaultValue={budget.cost ?? ""}
          />
        </Field>
      </DialogForm>
    </Dialog>
  );
}

function UsageRow({ report, editable }: { report: PersonUsage; editable: boolean }): ReactNode {
  const { person, month, usage, budget, reached } = report;
  return (
    <Row
      heading={person.name}
      detail={
        <>
          Monthly budget: {describeBudget(budget)}{" "}
          {reached && month === monthOf(new Date()) && <Badge tone="warning">Reached</Badge>}
        </>
      }
    >
      <div className="text-right tabular-nums">
        <p>{formatCount(usage.total)} tokens</p>
        <p className="text-xs text-muted">{costOf(usage)}</p>
      </div>
      {editable && (
        <DialogIconButton
          icon={Pencil}
          label={`Change the monthly budget of ${person.name}`}
          dialog={(close) => <BudgetDialog report={report} onClose={close} />}
        />
      )}
    </Row>
  );
}

/** A month's usage: the person's own on their Account page, or everyone's in an administrator's Settings. */
export function PersonUsageSection({ of }: { of: "me" | "everyone" }): ReactNode {
  const [month, setMonth] = useState(() => monthOf(new Date()));
  const input = { query: { month } };
  // It spans projects, whose events do not reload it, so it is loaded at each visit.
  const query = useQuery({
    queryKey: ["people", "usage", of, month],
    queryFn: async () => (of === "me" ? [await api.call(usageApi.own, input)] : api.call(usageApi.people, input)),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  if (!useMe().data?.team && !query.data?.some(({ budget }) => budget.tokens ?? budget.cost)) return null;
  return (
    <Section
      id="usage"
      title={of === "me" ? "Usage" : "Usage by person"}
      about="A turn is charged to the person whose message began it."
      action={
        <div className="w-44">
          <Select aria-label="Month" value={month} onChange={({ target }) => setMonth(target.value)}>
            {recentMonths().map((start) => (
              <option key={monthOf(start)} value={monthOf(start)}>
                {monthName.format(start)}
              </option>
            ))}
          </Select>
        </div>
      }
    >
      <RowList query={query}>
        {(report) => <UsageRow key={report.person.id} report={report} editable={of === "everyone"} />}
      </RowList>
    </Section>
  );
}
