import { type Integration, type IntegrationAccess, integrationApi, type Project } from "@deskhand/protocol";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api } from "../../data/index.ts";
import { Dialog, DialogForm, Field, Input, type ReadField, Select } from "../../ui/index.ts";

type Kind = Integration["access"];

function accessOf(kind: Kind, field: (name: string) => string | undefined): IntegrationAccess {
  if (kind === "token") return { kind, token: field("token") ?? "", header: field("header") };
  if (kind === "none") return { kind };
  return { kind, clientId: field("clientId"), clientSecret: field("clientSecret"), scope: field("scope") };
}

function AccessFields({ kind }: { kind: Kind }): ReactNode {
  if (kind === "none") return null;
  if (kind === "token") {
    return (
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label="Token" hint="Stored encrypted. It never enters a sandbox.">
          <Input name="token" type="password" autoComplete="new-password" required />
        </Field>
        <Field label="Header" hint="Only if the server takes no bearer token.">
          <Input name="header" spellCheck={false} placeholder="X-API-Key" />
        </Field>
      </div>
    );
  }
  return (
    <details>
      <summary className="w-fit cursor-pointer text-muted">Your own client or scope</summary>
      <div className="mt-3 grid gap-4 sm:grid-cols-2">
        <Field label="Client id" hint="Only if the server registers no clients itself.">
          <Input name="clientId" spellCheck={false} />
        </Field>
        <Field label="Client secret">
          <Input name="clientSecret" type="password" autoComplete="new-password" />
        </Field>
        <Field label="Scope" hint="By default, what the server asks for." className="sm:col-span-2">
          <Input name="scope" spellCheck={false} />
        </Field>
      </div>
    </details>
  );
}

interface Props {
  project: Project;
  /** Without one, the dialog adds an integration. */
  integration?: Integration;
  /** The names in use. */
  taken?: string[];
  onClose: () => void;
}

export function IntegrationDialog({ project, integration, taken = [], onClose }: Props): ReactNode {
  const [name, setName] = useState(integration?.name ?? "");
  const [kind, setKind] = useState<Kind>(integration?.access ?? "oauth");
  // Not kept current: a first try may store the integration and then fail to sign in.
  const [others] = useState(taken);
  const isTaken = others.includes(name);
  const save = useMutation({
    async mutationFn(read: ReadField) {
      const field = (key: string) => read(key).trim() || undefined;
      const target = { project: project.id, integration: name };
      const body = { url: field("url") ?? "", access: accessOf(kind, field) };
      const { signedOut } = await api.call(integrationApi.connect, { ...target, body });
      if (signedOut) location.assign((await api.call(integrationApi.signIn, target)).url);
    },
    onSuccess: onClose,
  });
  return (
    <Dialog onClose={onClose} title={integration ? `Change ${name}` : "Add an integration"}>
      <DialogForm
        onSubmit={save.mutate}
        autoComplete="off"
        label={kind === "oauth" ? "Continue to sign in" : "Connect"}
        doing="Asking the server…"
        call={save}
        disabled={isTaken}
        onCancel={onClose}
      >
        {!integration && (
          <Field
            label="Name"
            hint="The agent sees it in front of each tool's name."
            error={isTaken ? `There is already an integration named ${name}.` : null}
          >
            <Input
              required
              spellCheck={false}
              placeholder="tracker"
              value={name}
              onChange={(event) => setName(event.target.value.toLowerCase().replace(/[\s_]/g, "-"))}
            />
          </Field>
        )}
        <Field label="Address">
          <Input
            name="url"
            type="url"
            required
            placeholder="https://mcp.example.com/mcp"
            defaultValue={integration?.url}
          />
        </Field>
        <Field label="Access">
          <Select value={kind} onChange={(event) => setKind(event.target.value as Kind)}>
            <option value="oauth">Sign in with OAuth</option>
            <option value="token">A token</option>
            <option value="none">None</option>
          </Select>
        </Field>
        <AccessFields kind={kind} />
      </DialogForm>
    </Dialog>
  );
}
