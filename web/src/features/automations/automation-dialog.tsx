import {
  type Automation,
  type AutomationSettings,
  automationApi,
  defaultAutomationSettings,
  type SavedAutomation,
} from "@deskhand/protocol";
import { type ReactNode, useState } from "react";
import { useCall, useMe } from "../../data/index.ts";
import { Dialog, DialogForm, Field, Input, type ReadField, Switch, Textarea } from "../../ui/index.ts";
import { ChoiceFields } from "../compare/choice-fields.tsx";
import { limitOf } from "../settings-form/fields.ts";
import { ScheduleFields } from "./schedule-fields.tsx";

interface Props {
  projectId: string;
  /** Without one, the dialog adds an automation. */
  automation?: Automation;
  onSaved(saved: SavedAutomation): void;
  onClose(): void;
}

type Draft = AutomationSettings & { name: string };

const NIGHTLY = "0 3 * * *";
const FRESH = {
  ...defaultAutomationSettings,
  ...{ name: "", prompt: "", cron: NIGHTLY, timezone: Intl.DateTimeFormat().resolvedOptions().timeZone },
};

function Group({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <fieldset className="flex min-w-0 flex-col gap-3">
      <legend className="mb-2 w-full border-b pb-1 text-xs font-medium text-muted">{title}</legend>
      {children}
    </fieldset>
  );
}

export function AutomationDialog({ projectId: project, automation, onSaved, onClose }: Props): ReactNode {
  const [draft, setDraft] = useState<Draft>(automation ?? FRESH);
  const change = (part: Partial<Draft>) => setDraft({ ...draft, ...part });
  const { cron, timezone, hook, skipPlan, pullRequest, agent, provider, model } = draft;
  const isTeam = useMe().data?.team;
  function onSuccess(saved: SavedAutomation): void {
    onClose();
    onSaved(saved);
  }
  const add = useCall(automationApi.add, { onSuccess });
  const update = useCall(automationApi.update, { onSuccess });

  function submit(field: ReadField): void {
    const optional = (name: string) => field(name).trim() || null;
    const body = {
      ...{ cron, timezone, hook, skipPlan, pullRequest, agent, provider, model },
      ...{ name: field("name"), prompt: field("prompt") },
      ...{ label: optional("label"), mention: optional("mention"), base: optional("base") },
      budgetTokens: limitOf(field("budgetTokens")),
      budgetCost: limitOf(field("budgetCost")),
      runsPerDay: Number(field("runsPerDay")),
    };
    if (automation) update.mutate({ project, automation: automation.id, body });
    else add.mutate({ project, body });
  }

  return (
    <Dialog
      size="lg"
      onClose={onClose}
      title={automation ? `Edit ${automation.name}` : "New automation"}
      description={isTeam && "Once you save it, it acts as you, and its tasks are yours."}
    >
      <DialogForm
        onSubmit={submit}
        autoComplete="off"
        label={automation ? "Save" : "Add automation"}
        call={automation ? update : add}
        onCancel={onClose}
      >
        <Field label="Name">
          <Input name="name" required maxLength={100} placeholder="Update dependencies" defaultValue={draft.name} />
        </Field>
        <Field label="What should the agent do?">
          <Textarea name="prompt" required rows={3} defaultValue={draft.prompt} />
        </Field>
        <div className="grid gap-x-6 gap-y-4 md:grid-cols-2">
          <Group title="When it runs">
            <Switch
              label="On a schedule"
              checked={cron !== null}
              onCheckedChange={(on) => change({ cron: on ? (automation?.cron ?? NIGHTLY) : null })}
            />
            {cron !== null && <ScheduleFields projectId={project} cron={cron} timezone={timezone} onChange={change} />}
            <Switch
              label="When its address is called"
              hint={!automation?.hook && "You get the address and its secret when you save."}
              checked={hook}
              onCheckedChange={(on) => change({ hook: on })}
            />
            <div className="grid gap-3 sm:grid-cols-2">
              <Field label="On an issue's label" hint="Such as agent.">
                <Input name="label" placeholder="None" defaultValue={draft.label ?? ""} />
              </Field>
              <Field label="On a mention" hint="Such as @deskhand.">
                <Input name="mention" spellCheck={false} placeholder="None" defaultValue={draft.mention ?? ""} />
              </Field>
            </div>
          </Group>
          <Group title="Each run">
            <Switch
              label="Plan first"
              hint="It then waits until a person approves the plan."
              checked={!skipPlan}
              onCheckedChange={(on) => change({ skipPlan: !on })}
            />
            <Switch
              label="Open a pull request"
              hint="Once the project's checks pass. It never merges."
              checked={pullRequest}
              onCheckedChange={(on) => change({ pullRequest: on })}
            />
            <ChoiceFields
              name="each run"
              inherits="The project's"
              value={{ agent: agent ?? undefined, provider: provider ?? undefined, model: model ?? undefined }}
              onChange={({ agent = null, provider = null, model = null }) => change({ agent, provider, model })}
            />
            <div className="grid grid-cols-2 gap-3">
              <Field label="Budget in tokens">
                <Input
                  name="budgetTokens"
                  type="number"
                  min={1}
                  placeholder="The project's"
                  defaultValue={draft.budgetTokens ?? ""}
                />
              </Field>
              <Field label="Budget in US dollars">
                <Input
                  name="budgetCost"
                  type="number"
                  min={0}
                  step="any"
                  placeholder="The project's"
                  defaultValue={draft.budgetCost ?? ""}
                />
              </Field>
              <Field label="Most runs in 24 hours">
                <Input name="runsPerDay" type="number" required min={1} defaultValue={draft.runsPerDay} />
              </Field>
              <Field label="Base branch">
                <Input name="base" spellCheck={false} placeholder="The project's" defaultValue={draft.base ?? ""} />
              </Field>
            </div>
          </Group>
        </div>
      </DialogForm>
    </Dialog>
  );
}
