import type { Project } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { useMe } from "../../data/index.ts";
import { Switch } from "../../ui/index.ts";
import { SettingsForm } from "../settings-form/settings-form.tsx";

export function ApprovalSettings({ project }: { project: Project }): ReactNode {
  const { requireApproval } = project.settings;
  // One person could never meet it, but must be able to turn it off.
  if (!useMe().data?.team && !requireApproval) return null;
  return (
    <SettingsForm
      project={project}
      title="Approval"
      description="It holds for every merge in Deskhand, with no override. A pull request follows its forge's own rules."
      saved={{ requireApproval }}
      toChange={(settings) => ({ settings })}
    >
      {({ values, set }) => (
        <Switch
          label="Require a second person's approval"
          hint="A member who neither started nor steered the task approves one commit. A later commit needs a new approval."
          checked={values.requireApproval}
          onCheckedChange={(requireApproval) => set({ requireApproval })}
        />
      )}
    </SettingsForm>
  );
}
