import { type Token, tokenApi } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { api, useMe, useProjects, useReply } from "../../data/index.ts";
import { Badge, ConfirmDialog, DialogButton, Row, RowList } from "../../ui/index.ts";
import { Lifetime } from "./lifetime.tsx";

function TokenRow({ token }: { token: Token }): ReactNode {
  const me = useMe().data;
  const project = useProjects().data?.find(({ id }) => id === token.projectId);
  const detail = (
    <>
      {me?.team && `${token.person.name} · `}
      {token.projectId && `${project?.name ?? "A deleted project"} only · `}
      <Lifetime {...token} />
    </>
  );
  return (
    <Row heading={token.name} detail={detail}>
      <Badge>{token.scope === "metrics" ? "Metrics only" : token.readOnly ? "Reading only" : "Full access"}</Badge>
      <DialogButton
        size="sm"
        aria-label={`Revoke ${token.name}`}
        dialog={(close) => (
          <ConfirmDialog
            onClose={close}
            title={`Revoke ${token.name}?`}
            description="It stops working at once, its connections are closed, and the view-only links that it made end."
            confirmLabel="Revoke token"
            onConfirm={() => api.call(tokenApi.revoke, { token: token.id })}
          />
        )}
      >
        Revoke
      </DialogButton>
    </Row>
  );
}

export function TokenList(): ReactNode {
  const tokens = useReply(["access", "tokens"], tokenApi.list, {});
  return (
    <RowList query={tokens} label="API tokens" empty="There are no named tokens.">
      {(token) => <TokenRow key={token.id} token={token} />}
    </RowList>
  );
}
