import { type Invitation, invitationApi, type User, userApi } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { formatMoment } from "../../data/format/format.ts";
import { isLocal, useCall } from "../../data/index.ts";
import { Dialog, DialogForm, DoneFooter } from "../../ui/index.ts";
import { SecretOnce } from "../access/secret-once.tsx";

export function LinkOnce({ url, expiresAt, onClose }: Invitation & { onClose: () => void }): ReactNode {
  return (
    <>
      <SecretOnce label="Link" value={url} />
      <p className="mt-3 text-muted">
        It works once, until {formatMoment(expiresAt)}.
        {isLocal(url) && " It opens only on this machine. For others to reach the server, it needs a DESKHAND_URL."}
      </p>
      <DoneFooter onClose={onClose} />
    </>
  );
}

/** With no `user`, the link is the person's own. */
export function NewLinkDialog({ user, onClose }: { user?: User; onClose: () => void }): ReactNode {
  const [theirs, own] = [useCall(userApi.invite, { gcTime: 0 }), useCall(invitationApi.own, { gcTime: 0 })];
  const call = user ? theirs : own;
  return (
    <Dialog
      onClose={onClose}
      title={user ? `New sign-in link for ${user.name}` : "Sign in on another device"}
      description={`Whoever opens the link is signed in as ${user?.name ?? "you"}. It replaces any that is unused.`}
    >
      {call.data ? (
        <LinkOnce {...call.data} onClose={onClose} />
      ) : (
        <DialogForm
          label="Make the link"
          call={call}
          onSubmit={() => (user ? theirs.mutate({ user: user.id, body: {} }) : own.mutate({}))}
        />
      )}
    </Dialog>
  );
}
