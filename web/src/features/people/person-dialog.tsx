import { type User, userApi } from "@deskhand/protocol";
import { type ReactNode, useState } from "react";
import { useCall } from "../../data/index.ts";
import { Dialog, DialogForm, Field, Input, type ReadField, Switch } from "../../ui/index.ts";
import { LinkOnce } from "./link-once.tsx";

/** Invites a person or, given one, changes them. */
export function PersonDialog({ user, onClose }: { user?: User; onClose: () => void }): ReactNode {
  const [admin, setAdmin] = useState(user?.admin ?? false);
  const add = useCall(userApi.add, { gcTime: 0 });
  const update = useCall(userApi.update, { onSuccess: onClose });

  function save(field: ReadField): void {
    const [name, email] = [field("name"), field("email").trim()];
    if (!user) add.mutate({ body: { name, email: email || undefined, admin } });
    // Sent only if it was changed, since that takes it out of the groups' hands.
    else update.mutate({ user: user.id, body: { name, email: email || null, ...(admin !== user.admin && { admin }) } });
  }

  return (
    <Dialog
      onClose={onClose}
      title={user ? `Edit ${user.name}` : "Invite a person"}
      description={!user && "You get a link to send them. Give them roles in each project's Settings → Members."}
    >
      {add.data ? (
        <LinkOnce {...add.data} onClose={onClose} />
      ) : (
        <DialogForm label={user ? "Save" : "Make the invitation"} call={user ? update : add} onSubmit={save}>
          <Field label="Name">
            <Input name="name" required maxLength={100} autoComplete="off" defaultValue={user?.name} />
          </Field>
          <Field label="Email" hint="For commits and notifications. Nobody signs in by it.">
            <Input name="email" inputMode="email" autoComplete="off" defaultValue={user?.email ?? ""} />
          </Field>
          <Switch
            label="Administrator"
            hint={
              user?.adminFromGroup
                ? "A sign-on group makes them one, and does so again at their next sign-in."
                : "Manages models, forges, skills and people, and may do everything in every project."
            }
            checked={admin}
            onCheckedChange={setAdmin}
          />
        </DialogForm>
      )}
    </Dialog>
  );
}
