import { memberApi, type Project, Role } from "@deskhand/protocol";
import { type ReactNode, useState } from "react";
import { useCall, useReply } from "../../data/index.ts";
import { Dialog, DialogForm, Field, NamedOptions, Options, Pending, Select } from "../../ui/index.ts";
import { roles } from "./roles.ts";

export function AddMemberDialog({ project, onClose }: { project: Project; onClose(): void }): ReactNode {
  const { data, error, refetch } = useReply(["people", "candidates", project.id], memberApi.candidates, {
    project: project.id,
  });
  const [person, setPerson] = useState("");
  const [role, setRole] = useState<Role>("member");
  const add = useCall(memberApi.set, { onSuccess: onClose });
  return (
    <Dialog size="sm" title={`Add a member to ${project.name}`} onClose={onClose}>
      {!data && <Pending error={error} onRetry={refetch} />}
      {data?.length === 0 && <p>Everyone has a role here already. An administrator can invite someone new.</p>}
      {data && data.length > 0 && (
        <DialogForm label="Add" call={add} onSubmit={() => add.mutate({ project: project.id, person, body: { role } })}>
          <Field label="Person">
            <Select required value={person} onChange={({ target }) => setPerson(target.value)}>
              <option value="">Choose…</option>
              <NamedOptions of={data} />
            </Select>
          </Field>
          <Field label="Role" hint={roles[role].about}>
            <Select value={role} onChange={({ target }) => setRole(Role.parse(target.value))}>
              <Options values={Role.options} label={(each) => roles[each].label} />
            </Select>
          </Field>
        </DialogForm>
      )}
    </Dialog>
  );
}
