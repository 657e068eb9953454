import type { Project } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { Field, Textarea } from "../../ui/index.ts";
import { AccessSettings } from "../network/access-settings.tsx";
import { splitList } from "../settings-form/fields.ts";
import { SettingsForm } from "../settings-form/settings-form.tsx";

export function Network({ project }: { project: Project }): ReactNode {
  return (
    <>
      <AccessSettings project={project} />
      <AllowedHosts project={project} />
    </>
  );
}

function AllowedHosts({ project }: { project: Project }): ReactNode {
  return (
    <SettingsForm
      project={project}
      title="Allowed hosts"
      description="Every task may reach these. Allowing a host for the project adds it here, and removing one cuts its connections."
      saved={{ hosts: project.settings.allowedHosts.join("\n") }}
      toChange={({ hosts }) => ({ settings: { allowedHosts: splitList(hosts, /[\s,]+/) } })}
    >
      {({ bind }) => (
        <Field
          label="Hosts, one a line"
          hint="Ports 80 and 443, unless you name another. A host on a private address must also be in the server's DESKHAND_PRIVATE_HOSTS."
        >
          <Textarea
            rows={8}
            spellCheck={false}
            className="font-mono text-xs/5"
            placeholder={"docs.example.com\n*.example.org\napi.example.com:8443"}
            {...bind("hosts")}
          />
        </Field>
      )}
    </SettingsForm>
  );
}
