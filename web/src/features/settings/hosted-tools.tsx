import type { Project } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { Switch } from "../../ui/index.ts";
import { SettingsForm } from "../settings-form/settings-form.tsx";

export function HostedTools({ project }: { project: Project }): ReactNode {
  return (
    <SettingsForm
      project={project}
      title="Hosted tools"
      description="A provider can search the web, fetch addresses, call MCP servers and run code on its own machines."
      saved={{ hostedTools: project.settings.hostedTools }}
      toChange={(settings) => ({ settings })}
    >
      {({ values, set }) => (
        <Switch
          label="Allow the provider's own tools"
          hint="The project's network rules do not apply to them, so the agent can send data to any host this way."
          checked={values.hostedTools}
          onCheckedChange={(hostedTools) => set({ hostedTools })}
        />
      )}
    </SettingsForm>
  );
}
