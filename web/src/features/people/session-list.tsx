import { type Session, sessionApi, type User } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { api, useCall, useReply } from "../../data/index.ts";
import { Badge, Button, ConfirmDialog, DialogButton, RowList, toast } from "../../ui/index.ts";
import { Lifetime } from "../access/lifetime.tsx";

export const useSessions = (user?: string) =>
  useReply(["access", "sessions", user], sessionApi.list, { query: { user } });

function SessionRow({ session }: { session: Session }): ReactNode {
  const revoke = useCall(sessionApi.revoke, { onError: toast.error });
  return (
    <li className="flex items-center gap-3 px-4 py-2.5">
      <div className="min-w-0 flex-1">
        <p className="truncate font-medium">{session.device}</p>
        <p className="text-xs text-muted wrap-anywhere">
          {session.address && `From ${session.address} · `}
          <Lifetime {...session} />
        </p>
      </div>
      {session.current ? (
        <Badge tone="accent">This browser</Badge>
      ) : (
        <Button
          size="sm"
          aria-label={`Revoke ${session.device}`}
          busy={revoke.isPending}
          onClick={() => revoke.mutate({ session: session.id })}
        >
          Revoke
        </Button>
      )}
    </li>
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
