import type { ReactNode } from "react";
import { DialogButton, Section } from "../../ui/index.ts";
import { NewLinkDialog } from "../people/link-once.tsx";
import { RevokeAllButton, SessionList, useSessions } from "../people/session-list.tsx";
import { SignOutButton } from "./sign-out.tsx";

export function SessionsSection(): ReactNode {
  const bySignOn = useSessions().data?.some(({ current, method }) => current && method === "sign_on");
  return (
    <Section id="sessions" title="Sessions" about="The browsers in which you are signed in." action={<SignOutButton />}>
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
