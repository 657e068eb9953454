import { type Token, tokenApi } from "@deskhand/protocol";
import { type ReactNode, useState } from "react";
import { api, useMe, useProjects, useReply } from "../../data/index.ts";
import { Badge, Button, ConfirmDialog, RowList } from "../../ui/index.ts";
import { Lifetime } from "./lifetime.tsx";

function TokenRow({ token }: { token: Token }): ReactNode {
  const [revoking, setRevoking] = useState(false);
  const me = useMe().data;
  const project = useProjects().data?.find(({ id }) => id === token.projectId);
  return (
    <li className="flex items-center gap-3 px-4 py-2.5">
      <div className="min-w-0 flex-1">
        <p className="truncate font-medium">{token.name}</p>
        <p className="text-xs text-muted">
          {me?.team && `${token.person.name} · `}
          {token.projectId && `${project?.name ?? "A deleted project"} only · `}
          <Lifetime {...token} />
        </p>
      </div>
      <Badge>{token.scope === "metrics" ? "Metrics only" : token.readOnly ? "Reading only" : "Full access"}</Badge>
      <Button size="sm" aria-label={`Revoke ${token.name}`} onClick={() => setRevoking(true)}>
        Revoke
      </Button>
      <ConfirmDialog
        open={revoking}
        onClose={() => setRevoking(false)}
        title={`Revoke ${token.name}?`}
        description="It stops working at once, its connections are closed, and the view-only links that it made end."
        confirmLabel="Revoke token"
        onConfirm={() => api.call(tokenApi.revoke, { token: token.id })}
      />
    </li>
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
