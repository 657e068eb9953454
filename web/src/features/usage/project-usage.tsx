import type { Project } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { useMe } from "../../data/index.ts";
import { Field, Input, Pending } from "../../ui/index.ts";
import { Link, paths } from "../../ui/navigation/index.ts";
import { Card } from "../settings-form/card.tsx";
import { limitOf } from "../settings-form/fields.ts";
import { SettingsForm } from "../settings-form/settings-form.tsx";
import { useProjectUsage } from "./queries.ts";
import { UsageTable } from "./usage-table.tsx";

function Spent({ project }: { project: Project }): ReactNode {
  const { data, error, refetch } = useProjectUsage(project.id);
  const team = useMe().data?.team;
  if (!data) return <Pending error={error} onRetry={refetch} />;
  if (data.models.length === 0) return <p className="text-muted">No task has asked a model anything yet.</p>;
  const models = data.models.map(({ provider, model, usage }) => ({
    key: `${provider} ${model}`,
    label: (
      <>
        {model} <span className="ml-1 text-muted">{provider}</span>
      </>
    ),
    usage,
  }));
  const tasks = data.tasks.map(({ id, number, title, usage }) => ({
    key: id,
    label: (
      <Link href={paths.task(id)} className="hover:underline">
        <span className="mr-1 text-muted">#{number}</span> {title}
      </Link>
    ),
    usage,
  }));
  const people = data.people.map(({ person, usage }) => ({
    key: person?.id ?? "",
    label: person?.name ?? "Nobody",
    usage,
  }));
  return (
    <>
      <UsageTable heading="Model" rows={models} total={data.usage} />
      {team && <UsageTable heading="Person" rows={people} />}
      {tasks.length > 0 && <UsageTable heading="Task" rows={tasks} />}
    </>
  );
}

export function ProjectUsage({ project }: { project: Project }): ReactNode {
  const { budgetTokens, budgetCost } = project.settings;
  return (
    <>
      <SettingsForm
        project={project}
        title="Budget for each task"
        description="A task that reaches either limit pauses, and asks you whether to go on."
        saved={{ tokens: String(budgetTokens ?? ""), cost: String(budgetCost ?? "") }}
        toChange={({ tokens, cost }) => ({ settings: { budgetTokens: limitOf(tokens), budgetCost: limitOf(cost) } })}
      >
        {({ bind }) => (
          <div className="grid gap-4 sm:grid-cols-2">
            <Field label="Tokens" hint="Cached tokens count too.">
              <Input type="number" min={1} placeholder="No limit" {...bind("tokens")} />
            </Field>
            <Field label="US dollars" hint="Holds only for models that have a price.">
              <Input type="number" min={0.01} step="any" placeholder="No limit" {...bind("cost")} />
            </Field>
          </div>
        )}
      </SettingsForm>
      <Card
        title="Usage"
        description={
          <>
            By model, deleted tasks included, and for the tasks that used most. Costs follow the prices in{" "}
            <Link href={paths.settings} className="text-accent underline underline-offset-2">
              Deskhand's settings
            </Link>
            .
          </>
        }
      >
        <Spent project={project} />
      </Card>
    </>
  );
}
