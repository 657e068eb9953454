import { signOnApi, userApi } from "@deskhand/protocol";
import { Link2, Pencil } from "lucide-react";
import type { ReactNode } from "react";
import { useCall, useMe, useReply } from "../../data/index.ts";
import { Badge, Button, DialogButton, FactRows, Section, toast } from "../../ui/index.ts";
import { PersonDialog } from "../people/person-dialog.tsx";

/** Someone who is alone, with no sign-on, has no profile to keep. */
export function ProfileSection(): ReactNode {
  const team = useMe().data?.team;
  const user = useReply(["access", "account"], userApi.me, {}).data;
  const provider = useReply(["access", "offer"], signOnApi.offer, {}).data?.provider;
  const link = useCall(signOnApi.link, { onSuccess: ({ url }) => location.assign(url), onError: toast.error });
  if (!user || !(team || provider)) return null;
  const linked = user.signOn ? (
    <Badge tone="success">Linked</Badge>
  ) : (
    <Button size="sm" icon={Link2} busy={link.isPending} onClick={() => link.mutate({ body: {} })}>
      Link your account
    </Button>
  );
  const signOn = provider && { [`Sign-on with ${provider.name}`]: linked };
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
      <FactRows facts={{ Name: user.name, Email: user.email ?? "None", ...signOn }} />
    </Section>
  );
}
