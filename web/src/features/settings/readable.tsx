import type { Project, ProjectSettings } from "@deskhand/protocol";
import { Eye } from "lucide-react";
import type { ClipboardEvent, ReactNode } from "react";
import { Badge, Input, Textarea } from "../../ui/index.ts";
import { readVariables } from "../settings-form/fields.ts";
import { Rows } from "../settings-form/rows.tsx";
import { SettingsForm } from "../settings-form/settings-form.tsx";

const readable = (
  <Badge tone="warning" icon={Eye}>
    Readable by the agent
  </Badge>
);

function pasteVariables(event: ClipboardEvent, replace: (...variables: ProjectSettings["variables"]) => void): void {
  const variables = readVariables(event.clipboardData.getData("text"));
  if (!variables) return;
  event.preventDefault();
  replace(...variables);
}

export function Variables({ project }: { project: Project }): ReactNode {
  return (
    <SettingsForm
      project={project}
      title="Environment variables"
      badge={readable}
      description="Set for the agent, the terminal and the startup script at every start. Paste a .env into a name to add many."
      saved={{ variables: project.settings.variables }}
      toChange={({ variables }) => ({ settings: { variables: variables.filter(({ name, value }) => name || value) } })}
    >
      {({ values, set }) => (
        <Rows
          noun="variable"
          items={values.variables}
          blank={{ name: "", value: "" }}
          onChange={(variables) => set({ variables })}
        >
          {({ name, value }, replace, number) => (
            <>
              <Input
                aria-label={`Name of variable ${number}`}
                placeholder="NAME"
                required={value !== ""}
                pattern="[A-Za-z_][A-Za-z0-9_]*"
                title="Letters, digits and _, not starting with a digit"
                spellCheck={false}
                className="basis-2/3 font-mono text-xs"
                value={name}
                onChange={(event) => replace({ name: event.target.value.trim(), value })}
                onPaste={(event) => name === "" && value === "" && pasteVariables(event, replace)}
              />
              <Textarea
                aria-label={`Value of variable ${number}`}
                placeholder="value"
                rows={1}
                spellCheck={false}
                className="field-sizing-content max-h-40 min-h-8 resize-none font-mono text-xs/4.5"
                value={value}
                onChange={(event) => replace({ name, value: event.target.value })}
              />
            </>
          )}
        </Rows>
      )}
    </SettingsForm>
  );
}

export function Files({ project }: { project: Project }): ReactNode {
  return (
    <SettingsForm
      project={project}
      title="Files"
      badge={readable}
      description="Files such as .env, written into the primary checkout at every start and kept out of git."
      saved={{ files: project.settings.files }}
      toChange={({ files }) => ({ settings: { files: files.filter(({ path, content }) => path || content) } })}
    >
      {({ values, set }) => (
        <Rows noun="file" items={values.files} blank={{ path: "", content: "" }} onChange={(files) => set({ files })}>
          {({ path, content }, replace, number) => (
            <div className="mb-2 flex min-w-0 flex-1 flex-col gap-1.5 font-mono text-xs">
              <Input
                aria-label={`Path of file ${number}`}
                placeholder=".env"
                required={content !== ""}
                spellCheck={false}
                value={path}
                onChange={(event) => replace({ path: event.target.value, content })}
              />
              <Textarea
                aria-label={`Content of file ${number}`}
                spellCheck={false}
                value={content}
                onChange={(event) => replace({ path, content: event.target.value })}
              />
            </div>
          )}
        </Rows>
      )}
    </SettingsForm>
  );
}
