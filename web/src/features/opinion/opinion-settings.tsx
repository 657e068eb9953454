import type { Project } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { Field, Input, Switch, Textarea } from "../../ui/index.ts";
import { ChoiceFields } from "../compare/choice-fields.tsx";
import { SettingsForm } from "../settings-form/settings-form.tsx";

export function OpinionSettings({ project }: { project: Project }): ReactNode {
  const saved = project.settings.secondOpinion;
  return (
    <SettingsForm
      project={project}
      title="Second opinion"
      description="Another agent reviews a task's commit in a sandbox of its own, and leaves comments for you to send or drop."
      saved={{ ...saved, minutes: String(saved.minutes) }}
      toChange={(values) => ({ settings: { secondOpinion: { ...values, minutes: Number(values.minutes) } } })}
    >
      {({ values: { always, agent, provider, model }, set, bind }) => (
        <>
          <Switch
            label="Always ask"
            hint="Once for each commit that comes to rest in code review, including those that are there now."
            checked={always}
            onCheckedChange={(always) => set({ always })}
          />
          <ChoiceFields
            name="the reviewer"
            inherits="The project's"
            value={{ agent: agent ?? undefined, provider: provider ?? undefined, model: model ?? undefined }}
            onChange={({ agent = null, provider = null, model = null }) => set({ agent, provider, model })}
          />
          <Field label="Instructions for every reviewer">
            <Textarea maxLength={20_000} {...bind("instructions")} />
          </Field>
          <Field label="Time limit, in minutes" className="max-w-48">
            <Input type="number" required min={0.1} max={1440} step="any" {...bind("minutes")} />
          </Field>
        </>
      )}
    </SettingsForm>
  );
}
