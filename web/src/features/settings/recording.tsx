import type { Project } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { Switch } from "../../ui/index.ts";
import { SettingsForm } from "../settings-form/settings-form.tsx";

export function Recording({ project }: { project: Project }): ReactNode {
  return (
    <SettingsForm
      project={project}
      title="Recording"
      description="A recording holds whatever the desktop shows. It pauses while a person has control."
      saved={{ record: project.settings.record }}
      toChange={(settings) => ({ settings })}
    >
      {({ values, set }) => (
        <Switch
          label="Record the desktop while the agent works"
          hint="Turning it off takes effect at once, and deletes nothing."
          checked={values.record}
          onCheckedChange={(record) => set({ record })}
        />
      )}
    </SettingsForm>
  );
}
