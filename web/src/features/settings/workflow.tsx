import type { Project } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { Field, Input, Switch } from "../../ui/index.ts";
import { ApprovalSettings } from "../approval/approval-settings.tsx";
import { OpinionSettings } from "../opinion/opinion-settings.tsx";
import { limitOf } from "../settings-form/fields.ts";
import { SettingsForm } from "../settings-form/settings-form.tsx";

const limits = [
  { key: "planning", label: "Planning" },
  { key: "implementation", label: "Implementing" },
  { key: "review", label: "Code review" },
] as const;

export function Workflow({ project }: { project: Project }): ReactNode {
  const { wipLimits, autoStart } = project.settings;
  return (
    <>
      <SettingsForm
        project={project}
        title="Work in progress"
        description="How many tasks a stage may hold at once. A task waits for room, and its card says so."
        saved={{
          planning: String(wipLimits.planning ?? ""),
          implementation: String(wipLimits.implementation ?? ""),
          review: String(wipLimits.review ?? ""),
          autoStart,
        }}
        toChange={({ planning, implementation, review, autoStart }) => ({
          settings: {
            autoStart,
            wipLimits: {
              planning: limitOf(planning),
              implementation: limitOf(implementation),
              review: limitOf(review),
            },
          },
        })}
      >
        {({ values, set, bind }) => (
          <>
            <div className="grid gap-4 sm:grid-cols-3">
              {limits.map(({ key, label }) => (
                <Field key={key} label={label}>
                  <Input type="number" min={1} max={1000} placeholder="No limit" {...bind(key)} />
                </Field>
              ))}
            </div>
            <Switch
              label="Start backlog tasks automatically"
              hint="Oldest first, as soon as there is room and the tasks they wait for are merged."
              checked={values.autoStart}
              onCheckedChange={(autoStart) => set({ autoStart })}
            />
          </>
        )}
      </SettingsForm>
      <ApprovalSettings project={project} />
      <OpinionSettings project={project} />
    </>
  );
}
