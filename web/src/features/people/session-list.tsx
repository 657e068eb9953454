import { type Session, sessionApi, type User } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { api, useReply } from "../../data/index.ts";
import { Badge, CallButton, ConfirmDialog, DialogButton, Row, RowList } from "../../ui/index.ts";
import { Lifetime } from "../access/lifetime.tsx";

export const useSessions = (user?: string) =>
  useReply(["access", "sessions", user], sessionApi.list, { query: { user } });

function SessionRow({ session }: { session: Session }): ReactNode {
  const detail = (
    <>
      {session.address && `From ${session.address} · `}
      <Lifetime {...session} />
    </>
  );
  return (
    <Row heading={session.device} detail={detail}>
      {session.current ? (
        <Badge tone="accent">This browser</Badge>
      ) : (
        <CallButton
          size="sm"
          aria-label={`Revoke ${session.device}`}
          route={sessionApi.revoke}
          input={{ session: session.id }}
        >
          Revoke
        </CallButton>
      )}
    </Row>
  );
}

/** With no `user`, they are the person's own. */
export function SessionList({ user }: { user?: User }): ReactNode {
  return (
    <RowList query={useSessions(user?.id)} label="Sessions" empty="They are not signed in anywhere.">
      {(session) => <SessionRow key={session.id} session={session} />}
    </RowList>
  );
}

export function RevokeAllButton({ user }: { user?: User }): ReactNode {
  const label = user ? "Revoke all" : "Revoke all others";
  return (
    <DialogButton
      dialog={(close) => (
        <ConfirmDialog
          onClose={close}
          title={`${label}?`}
          description={`${user ? `${user.name} is` : "You are"} signed out of every browser but this one, and sign-in links stop working. API tokens stay.`}
          confirmLabel={label}
          onConfirm={() => api.call(sessionApi.revokeAll, { query: { user: user?.id } })}
        />
      )}
    >
      {label}
    </DialogButton>
  );
}
