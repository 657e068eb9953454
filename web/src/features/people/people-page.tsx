import { userApi } from "@deskhand/protocol";
import { Lock, UserPlus } from "lucide-react";
import type { ReactNode } from "react";
import { useAllowed, useMe, useReply } from "../../data/index.ts";
import { DialogButton, Empty, PageHeader, Pending, RowList, Section, Sections } from "../../ui/index.ts";
import { paths } from "../../ui/navigation/index.ts";
import { PersonDialog } from "./person-dialog.tsx";
import { PersonRow } from "./person-row.tsx";
import { SignOnSection } from "./sign-on-section.tsx";

function PeopleSection(): ReactNode {
  const users = useReply(["access", "users"], userApi.list, {});
  return (
    <Section
      title="Who may sign in"
      about="A person sees only the projects in which they have a role."
      action={
        <DialogButton icon={UserPlus} dialog={(close) => <PersonDialog onClose={close} />}>
          Invite a person
        </DialogButton>
      }
    >
      <RowList query={users} label="People">
        {(user) => <PersonRow key={user.id} user={user} />}
      </RowList>
    </Section>
  );
}

export function PeoplePage(): ReactNode {
  const { data: me, error, refetch } = useMe();
  const allowed = useAllowed("administer");
  return (
    <>
      <PageHeader title="People" parent={{ label: "Settings", href: paths.settings }} />
      {!me && <Pending error={error} onRetry={refetch} />}
      {me && !allowed && <Empty icon={Lock} title="Only an administrator manages people" />}
      {allowed && (
        <Sections>
          <PeopleSection />
          <SignOnSection />
        </Sections>
      )}
    </>
  );
}
