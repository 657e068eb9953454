import type { Project } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { useInstallation } from "../../data/index.ts";
import { Field, Select } from "../../ui/index.ts";
import { SettingsForm } from "../settings-form/settings-form.tsx";

const hints = {
  nested: "The agent has a rootless Docker daemon of its own. It may make user namespaces and mounts for that.",
  strict: "The engine's default confinement, which exposes less of the kernel. Docker does not run inside.",
};

export function Confinement({ project }: { project: Project }): ReactNode {
  const host = useInstallation().data?.profile;
  const forced = host?.name === "strict" && `Every sandbox on this server is strict. ${host.reason ?? ""}`;
  return (
    <SettingsForm
      project={project}
      title="Confinement"
      description="A sandbox that is awake keeps its profile until it next starts. Its files stay."
      saved={{ profile: project.settings.profile }}
      toChange={(settings) => ({ settings })}
    >
      {({ bind, values }) => (
        <Field label="Profile" hint={forced || hints[values.profile]}>
          <Select className="max-w-xs" {...bind("profile")}>
            <option value="nested">Nested: with Docker</option>
            <option value="strict">Strict: no Docker</option>
          </Select>
        </Field>
      )}
    </SettingsForm>
  );
}
