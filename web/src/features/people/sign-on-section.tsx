import { ANY_DOMAIN, type SignOn, signOnApi } from "@deskhand/protocol";
import { Pencil, Plug } from "lucide-react";
import type { ReactNode } from "react";
import { api, useReply } from "../../data/index.ts";
import { DialogButton, FactRows, Pending, RemoveButton, Section } from "../../ui/index.ts";
import { SignOnDialog } from "./sign-on-dialog.tsx";

function Facts({ name, issuer, domains, groups }: NonNullable<SignOn["provider"]>): ReactNode {
  const admitted = domains.length > 0 ? `Verified addresses at ${domains.join(", ")}` : "People in the groups below";
  const rules = groups.map(
    ({ group, role, project }) => `${group}: ${project ? `${role} of ${project}` : "administrator"}`,
  );
  const facts = {
    Provider: `${name}\n${issuer}`,
    "Who gets in": domains.includes(ANY_DOMAIN) ? "Everyone whom it signs in" : admitted,
    Groups: rules.join("\n") || "None",
  };
  return <FactRows facts={facts} />;
}

export function SignOnSection(): ReactNode {
  const { data, error, refetch } = useReply(["access", "sign-on"], signOnApi.show, {});
  const provider = data?.provider;
  return (
    <Section
      id="sign-on"
      title="Single sign-on"
      about="With any OpenID Connect provider."
      action={
        data && (
          <div className="flex items-center gap-2">
            <DialogButton
              icon={provider ? Pencil : Plug}
              dialog={(close) => <SignOnDialog {...data} onClose={close} />}
            >
              {provider ? "Edit" : "Connect a provider"}
            </DialogButton>
            {provider && (
              <RemoveButton
                label={`Disconnect ${provider.name}`}
                description="Nobody can sign in with it any more. People, their roles and their sessions stay."
                confirmLabel="Disconnect"
                onConfirm={() => api.call(signOnApi.remove, {})}
              />
            )}
          </div>
        )
      }
    >
      {data ? provider && <Facts {...provider} /> : <Pending error={error} onRetry={refetch} />}
    </Section>
  );
}
