import { type Provider, providerApi } from "@deskhand/protocol";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api } from "../../data/index.ts";
import { Dialog, DiscardDialog, expendable, Field, Input, Options, Pending, Select, Unsaved } from "../../ui/index.ts";
import { LimitsForm } from "./limits-form.tsx";

const ANOTHER = "";

function ModelLimits({
  provider,
  model,
  onSaved,
}: {
  provider: string;
  model: string;
  onSaved: () => void;
}): ReactNode {
  const { data, error, refetch } = useQuery({
    queryKey: ["providers", provider, model],
    queryFn: () => api.call(providerApi.showModel, { provider, query: { model } }),
    // A server of one's own may have been restarted with another window.
    gcTime: 0,
  });
  if (!data) return <Pending error={error} onRetry={refetch} />;
  return <LimitsForm details={data} onSaved={onSaved} />;
}

export function LimitsDialog({ provider, onClose }: { provider: Provider; onClose: () => void }): ReactNode {
  const [chosen, setChosen] = useState(provider.defaultModel);
  const [typed, setTyped] = useState("");
  const model = chosen === ANOTHER ? typed : chosen;
  const [edited, setEdited] = useState(false);
  const [held, setHeld] = useState<(() => void) | null>(null);
  /** Another model has another form, so this asks first if the present one was edited. */
  const leaveForm = (go: () => void) => (edited ? setHeld(() => go) : go());
  const lookUp = (name: string) => name !== typed && leaveForm(() => setTyped(name));
  return (
    <Dialog
      onClose={onClose}
      title={`Models of ${provider.name}`}
      description="Each agent is told these limits. What you set wins over the service and the catalogue."
    >
      <div className="space-y-4">
        <Field label="Model">
          <Select value={chosen} onChange={({ target: { value } }) => leaveForm(() => setChosen(value))}>
            <Options
              values={provider.models}
              label={(name) => (name === provider.defaultModel ? `${name} (default)` : name)}
            />
            {provider.kind !== "scripted" && <option value={ANOTHER}>Another…</option>}
          </Select>
        </Field>
        {chosen === ANOTHER && (
          <Field label="Its name" hint="Press Enter to look it up.">
            <Input
              {...expendable}
              spellCheck={false}
              maxLength={200}
              defaultValue={typed}
              onBlur={({ target }) => lookUp(target.value.trim())}
              onKeyDown={({ key, currentTarget }) => key === "Enter" && lookUp(currentTarget.value.trim())}
            />
          </Field>
        )}
        <div onChange={() => setEdited(true)}>
          {model && <ModelLimits key={model} provider={provider.name} model={model} onSaved={onClose} />}
        </div>
      </div>
      <Unsaved when={edited} />
      {held && (
        <DiscardDialog
          onClose={() => setHeld(null)}
          onDiscard={() => {
            setEdited(false);
            held();
          }}
        />
      )}
    </Dialog>
  );
}
