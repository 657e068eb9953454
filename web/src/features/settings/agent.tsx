import { agents, CUSTOM_AGENT, type Project, SCRIPTED_PROVIDER } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { useProviders } from "../../data/index.ts";
import { ErrorText, Field, Input, Options, Select } from "../../ui/index.ts";
import { Link, paths } from "../../ui/navigation/index.ts";
import { InstallStatus } from "../agents/install-status.tsx";
import { PermissionsForm } from "../agents/permissions-form.tsx";
import { SettingsForm } from "../settings-form/settings-form.tsx";
import { HostedTools } from "./hosted-tools.tsx";
import { Prompts } from "./prompts.tsx";

function providerLabel(name: string): string {
  return name === SCRIPTED_PROVIDER ? "Scripted model" : name;
}

export function Agent({ project }: { project: Project }): ReactNode {
  const { data: providers = [], error, isSuccess } = useProviders();
  const { agent, agentCommand, provider, model } = project.settings;
  const automatic = providers.find(({ kind }) => kind !== SCRIPTED_PROVIDER) ?? providers[0];
  return (
    <>
      <SettingsForm
        project={project}
        title="Agent and model"
        description={
          <>
            Keys stay on the server. Connect a provider in{" "}
            <Link href={paths.settings} className="text-accent underline underline-offset-2">
              Deskhand's settings
            </Link>
            .
          </>
        }
        saved={{ agent, agentCommand, provider: provider ?? "", model: model ?? "" }}
        toChange={({ agent, agentCommand, provider, model }) => ({
          settings: { agent, agentCommand, provider: provider || null, model: model.trim() || null },
        })}
      >
        {({ values, set, bind }) => {
          const chosen = values.provider ? providers.find(({ name }) => name === values.provider) : automatic;
          return (
            <div className="grid gap-4 sm:grid-cols-3">
              <Field label="Agent">
                <Select {...bind("agent")}>
                  {agents.map(({ name, label }) => (
                    <option key={name} value={name}>
                      {label}
                    </option>
                  ))}
                </Select>
              </Field>
              <Field label="Provider" error={isSuccess && !chosen ? "This provider is no longer connected." : null}>
                <Select value={values.provider} onChange={(event) => set({ provider: event.target.value, model: "" })}>
                  <option value="">Automatic{automatic && ` (${providerLabel(automatic.name)})`}</option>
                  {values.provider && !chosen && <option>{values.provider}</option>}
                  <Options values={providers.map(({ name }) => name)} label={providerLabel} />
                </Select>
              </Field>
              <Field label="Model">
                <Input
                  suggestions={chosen?.models ?? []}
                  spellCheck={false}
                  placeholder={chosen?.defaultModel}
                  {...bind("model")}
                />
              </Field>
              {values.agent === CUSTOM_AGENT && (
                <Field
                  label="ACP command"
                  className="sm:col-span-3"
                  hint="Runs in the sandbox, and speaks the Agent Client Protocol on its standard input and output."
                >
                  <Input
                    spellCheck={false}
                    className="font-mono"
                    placeholder="my-agent --acp"
                    {...bind("agentCommand")}
                  />
                </Field>
              )}
              <div className="empty:hidden sm:col-span-3">
                <InstallStatus agent={values.agent} />
              </div>
              <ErrorText error={error} />
            </div>
          );
        }}
      </SettingsForm>
      <HostedTools project={project} />
      <PermissionsForm project={project} />
      <Prompts project={project} />
    </>
  );
}
