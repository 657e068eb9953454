import { tokenApi } from "@deskhand/protocol";
import { type ReactNode, useState } from "react";
import { useAllowed, useCall, useProjects } from "../../data/index.ts";
import { Dialog, DialogForm, DoneFooter, Field, Input, NamedOptions, Options, Select } from "../../ui/index.ts";
import { DAY } from "./lifetime.tsx";
import { SecretOnce } from "./secret-once.tsx";

export function NewTokenDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [name, setName] = useState("");
  const [access, setAccess] = useState("full");
  const [project, setProject] = useState("");
  const projects = useProjects().data ?? [];
  const administers = useAllowed("administer");
  const [days, setDays] = useState(0);
  const create = useCall(tokenApi.create, { gcTime: 0 });
  const reach =
    access === "metrics"
      ? ({ scope: "metrics" } as const)
      : { readOnly: access === "read", project: project || undefined };
  return (
    <Dialog
      onClose={onClose}
      title="New API token"
      description="Send it as a bearer token, or set DESKHAND_TOKEN to it."
    >
      {create.data ? (
        <>
          <SecretOnce label="Token" value={create.data.secret} />
          <DoneFooter onClose={onClose} />
        </>
      ) : (
        <DialogForm
          label="Make the token"
          call={create}
          onSubmit={() => create.mutate({ body: { name, ...reach, seconds: days * DAY || undefined } })}
        >
          <Field label="Name" hint="The audit log names the token behind each action.">
            <Input
              required
              maxLength={60}
              placeholder="ci"
              value={name}
              onChange={({ target }) => setName(target.value)}
            />
          </Field>
          <div className="grid gap-3 sm:grid-cols-2">
            <Field label="Access">
              <Select value={access} onChange={({ target }) => setAccess(target.value)}>
                <option value="full">Everything but tokens and sign-ins</option>
                <option value="read">Reading only</option>
                {administers && <option value="metrics">Metrics only</option>}
              </Select>
            </Field>
            <Field label="Expires">
              <Select value={days} onChange={({ target }) => setDays(Number(target.value))}>
                <option value={0}>Never</option>
                <Options values={[7, 30, 90, 365]} label={(count) => `In ${count} days`} />
              </Select>
            </Field>
          </div>
          {access !== "metrics" && (
            <Field label="Project" hint="A token never has more than your own roles.">
              <Select value={project} onChange={({ target }) => setProject(target.value)}>
                <option value="">All of yours</option>
                <NamedOptions of={projects} />
              </Select>
            </Field>
          )}
        </DialogForm>
      )}
    </Dialog>
  );
}
