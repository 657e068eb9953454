import type { Project } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { Field, Input } from "../../ui/index.ts";
import { SettingsForm } from "../settings-form/settings-form.tsx";

export function FirstTurn({ project }: { project: Project }): ReactNode {
  return (
    <SettingsForm
      project={project}
      title="Hold the first turn"
      description="The agent normally begins while the script runs, and is told when it ends. It can wait for the script instead."
      saved={{ seconds: String(project.settings.startupHoldSeconds || "") }}
      toChange={({ seconds }) => ({ settings: { startupHoldSeconds: Number(seconds) } })}
    >
      {({ bind }) => (
        <Field label="Wait at most (seconds)" className="max-w-52">
          <Input type="number" min={0} max={3600} placeholder="Do not wait" {...bind("seconds")} />
        </Field>
      )}
    </SettingsForm>
  );
}
