import { type Forge, forgeApi, forgeKinds } from "@deskhand/protocol";
import { KeyRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "../../data/index.ts";
import { Badge, IconButton, RemoveButton, RowList } from "../../ui/index.ts";
import { ConnectForgeDialog } from "./connect-forge-dialog.tsx";
import { useForges } from "./use-forges.ts";

function Standing({ forge: { problem, restUntil } }: { forge: Forge }): ReactNode {
  if (problem) return <Badge tone="danger">Token refused</Badge>;
  if (!restUntil) return <Badge tone="success">Connected</Badge>;
  const time = new Date(restUntil).toLocaleTimeString([], { timeStyle: "short" });
  return <Badge tone="warning">Rate limited until {time}</Badge>;
}

function ForgeRow({ forge }: { forge: Forge }): ReactNode {
  const [replacing, setReplacing] = useState(false);
  const { name, kind, account } = forge;
  return (
    <li className="flex items-center gap-1 px-4 py-2.5">
      <div className="min-w-0 flex-1">
        <p className="truncate font-medium">{name}</p>
        <p className="truncate text-xs text-muted">
          {forgeKinds[kind].label} · {account}
        </p>
      </div>
      <span className="mr-2 flex">
        <Standing forge={forge} />
      </span>
      <IconButton icon={KeyRound} label={`Replace the token for ${name}`} onClick={() => setReplacing(true)} />
      <RemoveButton
        label={`Remove ${name}`}
        description="Its token is forgotten. Its pull requests are no longer followed, and repositories with no credential of their own may be out of reach."
        confirmLabel="Remove forge"
        onConfirm={() => api.call(forgeApi.remove, { forge: name })}
      />
      {replacing && <ConnectForgeDialog forge={forge} onClose={() => setReplacing(false)} />}
    </li>
  );
}

export function ForgeList(): ReactNode {
  return (
    <RowList query={useForges()} empty="None yet. GitHub, GitLab, Gitea and Forgejo can be connected.">
      {(forge) => <ForgeRow key={forge.name} forge={forge} />}
    </RowList>
  );
}
