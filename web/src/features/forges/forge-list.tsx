import { type Forge, forgeApi, forgeKinds } from "@deskhand/protocol";
import { KeyRound } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../../data/index.ts";
import { Badge, DialogIconButton, RemoveButton, Row, RowList } from "../../ui/index.ts";
import { ConnectForgeDialog } from "./connect-forge-dialog.tsx";
import { useForges } from "./use-forges.ts";

function Standing({ forge: { problem, restUntil } }: { forge: Forge }): ReactNode {
  if (problem) return <Badge tone="danger">Token refused</Badge>;
  if (!restUntil) return <Badge tone="success">Connected</Badge>;
  const time = new Date(restUntil).toLocaleTimeString([], { timeStyle: "short" });
  return <Badge tone="warning">Rate limited until {time}</Badge>;
}

function ForgeRow({ forge }: { forge: Forge }): ReactNode {
  const { name, kind, account } = forge;
  return (
    <Row heading={name} detail={`${forgeKinds[kind].label} · ${account}`}>
      <Standing forge={forge} />
      <DialogIconButton
        icon={KeyRound}
        label={`Replace the token for ${name}`}
        dialog={(close) => <ConnectForgeDialog forge={forge} onClose={close} />}
      />
      <RemoveButton
        label={`Remove ${name}`}
        description="Its token is forgotten. Its pull requests are no longer followed, and repositories with no credential of their own may be out of reach."
        confirmLabel="Remove forge"
        onConfirm={() => api.call(forgeApi.remove, { forge: name })}
      />
    </Row>
  );
}

export function ForgeList(): ReactNode {
  return (
    <RowList query={useForges()} empty="None yet. GitHub, GitLab, Gitea and Forgejo can be connected.">
      {(forge) => <ForgeRow key={forge.name} forge={forge} />}
    </RowList>
  );
}
