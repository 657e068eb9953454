import { LogOut } from "lucide-react";
import type { ReactNode } from "react";
import { Button, DialogButton, Section } from "../../ui/index.ts";
import { NewLinkDialog } from "../people/link-once.tsx";
import { RevokeAllButton, SessionList, useSessions } from "../people/session-list.tsx";
import { useSignOut } from "./use-sign-out.ts";

export function SessionsSection(): ReactNode {
  const signOut = useSignOut();
  const bySignOn = useSessions().data?.some(({ current, method }) => current && method === "sign_on");
  return (
    <Section
      id="sessions"
      title="Sessions"
      about="The browsers in which you are signed in."
      action={
        <Button icon={LogOut} busy={signOut.isPending} onClick={() => signOut.mutate({})}>
          Sign out
        </Button>
      }
    >
      <SessionList />
      <div className="flex flex-wrap justify-end gap-2 border-t px-4 py-2.5">
        {!bySignOn && (
          <DialogButton dialog={(close) => <NewLinkDialog onClose={close} />}>Sign in on another device</DialogButton>
        )}
        <RevokeAllButton />
      </div>
    </Section>
  );
}
