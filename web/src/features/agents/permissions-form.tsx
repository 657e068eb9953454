import type { Project } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { Switch } from "../../ui/index.ts";
import { SettingsForm } from "../settings-form/settings-form.tsx";

export function PermissionsForm({ project }: { project: Project }): ReactNode {
  return (
    <SettingsForm
      project={project}
      title="Permissions"
      description="A change holds from each task's next message."
      saved={{ asks: project.settings.permissions === "ask" }}
      toChange={({ asks }) => ({ settings: { permissions: asks ? "ask" : "free" } })}
    >
      {({ values, set }) => (
        <Switch
          label="Ask before commands"
          hint="Each command waits for you, in the thread and in Needs you. Otherwise the agent works freely in its sandbox."
          checked={values.asks}
          onCheckedChange={(asks) => set({ asks })}
        />
      )}
    </SettingsForm>
  );
}
