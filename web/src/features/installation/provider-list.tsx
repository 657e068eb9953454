import { formatCount, type Provider, providerApi } from "@deskhand/protocol";
import { KeyRound, SlidersHorizontal } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, useProviders } from "../../data/index.ts";
import { Badge, Button, IconButton, RemoveButton, RowList } from "../../ui/index.ts";
import { ReconnectDialog } from "./connect-model-dialog.tsx";
import { LimitsDialog } from "./limits-dialog.tsx";
import { ProviderTrialDialog } from "./provider-trial.tsx";
import { Warnings } from "./warnings.tsx";

function Standing({ provider: { kind, checked, warnings } }: { provider: Provider }): ReactNode {
  if (kind === "scripted") return <Badge>Built in</Badge>;
  if (warnings.length > 0) return <Badge tone="warning">May not work</Badge>;
  return checked ? <Badge tone="success">Connected</Badge> : <Badge>Not checked</Badge>;
}

function ProviderRow({ provider }: { provider: Provider }): ReactNode {
  const [dialog, setDialog] = useState<"trial" | "limits" | "reconnect">();
  const close = () => setDialog(undefined);
  const { name, kind, defaultModel, baseUrl, limits, warnings } = provider;
  const window = limits.context && `${formatCount(limits.context)} tokens`;
  return (
    <li className="space-y-2 px-4 py-2.5">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <div className="min-w-0 flex-1 basis-56">
          <p className="flex items-center gap-2 font-medium">
            <span className="truncate">{name}</span>
            <Standing provider={provider} />
          </p>
          <p className="text-xs text-muted wrap-anywhere">
            {kind === "scripted"
              ? "Follows the steps in a message. No key, no cost."
              : [defaultModel, window, baseUrl].filter(Boolean).join(" · ")}
          </p>
        </div>
        <div className="flex items-center gap-1">
          <Button size="sm" aria-label={`Test ${name}`} onClick={() => setDialog("trial")}>
            Test
          </Button>
          <IconButton
            icon={SlidersHorizontal}
            label={`Models and limits of ${name}`}
            onClick={() => setDialog("limits")}
          />
          {kind !== "scripted" && (
            <>
              <IconButton
                icon={KeyRound}
                label={`Replace the key or address of ${name}`}
                onClick={() => setDialog("reconnect")}
              />
              <RemoveButton
                label={`Remove ${name}`}
                description="Its key and the limits that you set are forgotten. Tasks that use it cannot reach their model until you connect it again."
                confirmLabel="Remove provider"
                onConfirm={() => api.call(providerApi.remove, { provider: name })}
              />
            </>
          )}
        </div>
      </div>
      <Warnings warnings={warnings} />
      {dialog === "trial" && <ProviderTrialDialog provider={provider} onClose={close} />}
      {dialog === "limits" && <LimitsDialog provider={provider} onClose={close} />}
      {dialog === "reconnect" && kind !== "scripted" && (
        <ReconnectDialog onClose={close} provider={provider} kind={kind} />
      )}
    </li>
  );
}

export function ProviderList(): ReactNode {
  return (
    <RowList query={useProviders()}>{(provider) => <ProviderRow key={provider.name} provider={provider} />}</RowList>
  );
}
