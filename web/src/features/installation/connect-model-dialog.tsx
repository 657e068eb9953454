import type { ConnectedProvider, Provider, ProviderKind } from "@deskhand/protocol";
import { type ReactNode, useState } from "react";
import {
  Banner,
  Button,
  Dialog,
  DialogFooter,
  type DialogState,
  expendable,
  Segmented,
  toast,
} from "../../ui/index.ts";
import { ConnectForm, type Draft } from "./connect-form.tsx";
import { type Preset, presets } from "./presets.ts";
import { Warnings } from "./warnings.tsx";

const ABOUT = "The key is checked, then stored encrypted. It never enters a sandbox.";

const announce = ({ name, defaultModel, checked }: Provider) =>
  `${checked ? "Connected" : "Stored"} ${name}, with ${defaultModel}`;

/** The dialog closes on a plain success, and stays to show anything else. */
function useOutcome({ open, onClose }: DialogState) {
  const [connected, setConnected] = useState<ConnectedProvider>();
  function close(): void {
    setConnected(undefined);
    onClose();
  }
  function onConnected(provider: ConnectedProvider): void {
    if (provider.warnings.length + provider.passedOver.length > 0) {
      setConnected(provider);
    } else {
      toast.success(`${announce(provider)}.`);
      close();
    }
  }
  const outcome = connected && (
    <Dialog open={open} onClose={close} title={announce(connected)}>
      <div className="space-y-2">
        {connected.passedOver.map(({ model, why }) => (
          <Banner key={model}>
            Passed over {model}. {why}
          </Banner>
        ))}
        <Warnings warnings={connected.warnings} />
      </div>
      <DialogFooter>
        <Button autoFocus variant="primary" onClick={close}>
          Done
        </Button>
      </DialogFooter>
    </Dialog>
  );
  return { outcome, onConnected };
}

export function ConnectModelDialog(state: DialogState): ReactNode {
  const [chosen, setChosen] = useState(presets[0].value);
  const preset = presets.find(({ value }) => value === chosen) ?? presets[0];
  // One draft for each service, so that a key typed for one is never sent to another.
  const [drafts, setDrafts] = useState<Record<string, Draft>>({});
  const { outcome, onConnected } = useOutcome(state);
  return (
    outcome ?? (
      <Dialog {...state} title="Connect a model" description={ABOUT}>
        <div {...expendable} className="space-y-4">
          <Segmented wrap label="Provider" value={chosen} options={presets} onChange={setChosen} />
          <ConnectForm
            key={chosen}
            preset={preset}
            draft={drafts[chosen] ?? {}}
            onDraft={(draft) => setDrafts({ ...drafts, [chosen]: draft })}
            onConnected={(provider) => {
              setDrafts({});
              onConnected(provider);
            }}
          />
        </div>
      </Dialog>
    )
  );
}

type ReconnectProps = DialogState & { provider: Provider; kind: ProviderKind };

/** The same form for a provider that is connected: for a new key, address or headers. */
export function ReconnectDialog({ provider, kind, ...state }: ReconnectProps): ReactNode {
  const [draft, setDraft] = useState<Draft>({});
  const { outcome, onConnected } = useOutcome(state);
  const preset: Preset = {
    value: provider.name,
    label: provider.name,
    kind,
    address: { start: provider.baseUrl ?? "" },
    addressHint: "As the Deskhand server reaches it.",
    needsKey: provider.hasKey,
  };
  return (
    outcome ?? (
      <Dialog {...state} title={`Connect ${provider.name} again`} description={ABOUT}>
        <ConnectForm preset={preset} draft={draft} onDraft={setDraft} onConnected={onConnected} />
      </Dialog>
    )
  );
}
