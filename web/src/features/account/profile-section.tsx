import { signOnApi, userApi } from "@deskhand/protocol";
import { Link2, Pencil } from "lucide-react";
import type { ReactNode } from "react";
import { useCall, useMe, useReply } from "../../data/index.ts";
import { Badge, Button, DialogButton, Section, toast } from "../../ui/index.ts";
import { PersonDialog } from "../people/person-dialog.tsx";

/** Someone who is alone, with no sign-on, has no profile to keep. */
export function ProfileSection(): ReactNode {
  const team = useMe().data?.team;
  const user = useReply(["access", "account"], userApi.me, {}).data;
  const provider = useReply(["access", "offer"], signOnApi.offer, {}).data?.provider;
  const link = useCall(signOnApi.link, { onSuccess: ({ url }) => location.assign(url), onError: toast.error });
  if (!user || !(team || provider)) return null;
  const row = "flex min-h-11 items-center justify-between gap-6 px-4 py-1.5";
  return (
    <Section
      title="You"
      about={user.admin ? "You are an administrator." : "An administrator can change your name and address."}
      action={
        user.admin && (
          <DialogButton icon={Pencil} dialog={(close) => <PersonDialog user={user} onClose={close} />}>
            Edit
          </DialogButton>
        )
      }
    >
      <dl className="divide-y">
        {Object.entries({ Name: user.name, Email: user.email ?? "None" }).map(([label, value]) => (
          <div key={label} className={row}>
            <dt className="shrink-0 text-muted">{label}</dt>
            <dd className="text-right wrap-anywhere">{value}</dd>
          </div>
        ))}
        {provider && (
          <div className={row}>
            <dt className="text-muted wrap-anywhere">Sign-on with {provider.name}</dt>
            <dd>
              {user.signOn ? (
                <Badge tone="success">Linked</Badge>
              ) : (
                <Button size="sm" icon={Link2} busy={link.isPending} onClick={() => link.mutate({ body: {} })}>
                  Link your account
                </Button>
              )}
            </dd>
          </div>
        )}
      </dl>
    </Section>
  );
}
