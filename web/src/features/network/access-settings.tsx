import { NetworkMode, networkApi, type Project } from "@deskhand/protocol";
import { Fragment, type ReactNode } from "react";
import { keys, useReply } from "../../data/index.ts";
import { ErrorText, Switch } from "../../ui/index.ts";
import { SettingsForm } from "../settings-form/settings-form.tsx";
import { modes } from "./modes.ts";

function Preset(): ReactNode {
  const { data, error } = useReply(keys.registryPreset, networkApi.preset, {});
  if (!data) return <ErrorText error={error} />;
  return (
    <dl className="grid grid-cols-[auto_1fr] gap-x-4 gap-y-1.5 rounded-md border bg-subtle px-3 py-2.5 text-xs">
      {data.map(({ name, hosts }) => (
        <Fragment key={name}>
          <dt className="font-medium">{name}</dt>
          <dd className="flex flex-wrap gap-x-3 text-muted wrap-anywhere">
            {hosts.length === 0 && "The server has none"}
            {hosts.map((host) => (
              <code key={host}>{host}</code>
            ))}
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}

export function AccessSettings({ project }: { project: Project }): ReactNode {
  const { networkMode, allowRegistries } = project.settings;
  return (
    <SettingsForm
      project={project}
      title="Web access"
      description="Only HTTP and HTTPS leave a sandbox. Private addresses are refused in every mode."
      saved={{ networkMode, allowRegistries }}
      toChange={(settings) => ({ settings })}
    >
      {({ values, set }) => (
        <>
          <fieldset className="grid gap-2 sm:grid-cols-3">
            <legend className="sr-only">Mode</legend>
            {NetworkMode.options.map((mode) => (
              <label key={mode} className="rounded-md border px-3 py-2 has-checked:border-accent-solid">
                <span className="flex items-center gap-2 font-medium">
                  <input
                    type="radio"
                    name="network-mode"
                    className="accent-accent-solid"
                    checked={values.networkMode === mode}
                    onChange={() => set({ networkMode: mode })}
                  />
                  {modes[mode].label}
                </span>
                <span className="mt-0.5 block text-xs text-muted">{modes[mode].effect}</span>
              </label>
            ))}
          </fieldset>
          <Switch
            label="Allow package and container registries"
            hint="So that dependencies install with no question. Package registries are those that the server itself uses."
            checked={values.allowRegistries}
            onCheckedChange={(allowRegistries) => set({ allowRegistries })}
          />
          <Preset />
        </>
      )}
    </SettingsForm>
  );
}
