import { type Project, type Secret, secretApi } from "@deskhand/protocol";
import { type ReactNode, useState } from "react";
import { useCall } from "../../data/index.ts";
import { Dialog, DialogForm, Field, Input, type ReadField } from "../../ui/index.ts";

interface Props {
  project: Project;
  /** Without one, the dialog adds a secret. */
  secret?: Secret;
  /** The names in use. */
  taken?: string[];
  onClose: () => void;
}

export function SecretDialog({ project, secret, taken = [], onClose }: Props): ReactNode {
  const [name, setName] = useState(secret?.name ?? "");
  const save = useCall(secretApi.set, { onSuccess: onClose });
  const isTaken = taken.includes(name) && !save.isPending && !save.isSuccess;

  function submit(field: ReadField): void {
    const hosts = field("hosts").match(/[^\s,]+/g) ?? [];
    save.mutate({ project: project.id, secret: name, body: { hosts, value: field("value") || undefined } });
  }

  return (
    <Dialog
      onClose={onClose}
      title={secret ? `Edit ${secret.name}` : "Add a secret"}
      description={secret ? "A change holds at once, in running tasks too." : "A sandbox gets it at its next start."}
    >
      <DialogForm
        onSubmit={submit}
        autoComplete="off"
        label={secret ? "Save" : "Add secret"}
        call={save}
        disabled={isTaken}
        onCancel={onClose}
      >
        {!secret && (
          <Field label="Variable" error={isTaken ? `There is already a secret named ${name}.` : null}>
            <Input
              required
              spellCheck={false}
              placeholder="GH_TOKEN"
              className="font-mono"
              value={name}
              onChange={(event) => setName(event.target.value.trim())}
            />
          </Field>
        )}
        <Field label="Hosts" hint="Exact names, with a port if it is not 443. Put commas between several.">
          <Input
            name="hosts"
            required
            spellCheck={false}
            placeholder="api.github.com"
            defaultValue={secret?.hosts.join(", ")}
          />
        </Field>
        <Field
          label="Value"
          hint={
            secret
              ? "Leave it empty to keep the stored one. Adding a host needs it again."
              : "Stored encrypted, and never shown again. The agent can do on those hosts whatever it allows."
          }
        >
          <Input name="value" type="password" autoComplete="new-password" required={!secret} />
        </Field>
      </DialogForm>
    </Dialog>
  );
}
