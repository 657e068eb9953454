import { type SignOn, signOnApi } from "@deskhand/protocol";
import { type ReactNode, useState } from "react";
import { useCall } from "../../data/index.ts";
import { Dialog, DialogForm, Field, Input, type ReadField } from "../../ui/index.ts";
import { GroupRules } from "./group-rules.tsx";

export function SignOnDialog({ redirectUri, provider, onClose }: SignOn & { onClose: () => void }): ReactNode {
  const [groups, setGroups] = useState(provider?.groups ?? []);
  const set = useCall(signOnApi.set, { gcTime: 0, onSuccess: onClose });

  function save(field: ReadField): void {
    const given = (name: string) => field(name).trim() || undefined;
    const [issuer, clientId, clientSecret] = ["issuer", "clientId", "clientSecret"].map(given);
    const domains = field("domains")
      .split(/[\s,]+/)
      .filter(Boolean);
    const [name, groupsClaim] = ["name", "groupsClaim"].map(given);
    set.mutate({ body: { issuer, clientId, clientSecret, name, domains, groupsClaim, groups } });
  }

  return (
    <Dialog
      onClose={onClose}
      title="Single sign-on"
      description={
        <>
          At the provider, register a web application with the redirect address{" "}
          <code className="text-xs text-fg select-all">{redirectUri}</code>
        </>
      }
    >
      <DialogForm label={provider ? "Save" : "Connect"} doing="Checking the provider…" call={set} onSubmit={save}>
        <div className="grid gap-4 sm:grid-cols-2">
          <Field label="Issuer">
            <Input
              name="issuer"
              required
              inputMode="url"
              placeholder="https://id.example.com"
              defaultValue={provider?.issuer}
            />
          </Field>
          <Field label="Name on the sign-in page">
            <Input name="name" maxLength={60} autoComplete="off" placeholder="Okta" defaultValue={provider?.name} />
          </Field>
          <Field label="Client ID">
            <Input name="clientId" required autoComplete="off" defaultValue={provider?.clientId} />
          </Field>
          <Field label="Client secret">
            <Input
              name="clientSecret"
              type="password"
              autoComplete="new-password"
              placeholder={provider?.hasSecret ? "Unchanged" : undefined}
            />
          </Field>
        </div>
        <Field
          label="Allowed domains"
          hint="People with a verified address in one of these get in. With none, people in the groups below do. A * lets in everyone whom the provider signs in."
        >
          <Input name="domains" placeholder="example.com, example.org" defaultValue={provider?.domains.join(", ")} />
        </Field>
        <GroupRules rules={groups} onChange={setGroups} />
        {groups.length > 0 && (
          <Field label="Groups claim" hint="The claim that lists a person's groups.">
            <Input name="groupsClaim" required defaultValue={provider?.groupsClaim ?? "groups"} />
          </Field>
        )}
      </DialogForm>
    </Dialog>
  );
}
