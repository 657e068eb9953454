import { agents, type Variant } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { useProviders } from "../../data/index.ts";
import { Select } from "../../ui/index.ts";

interface Props {
  /** Names the fields for a screen reader. */
  name: string;
  /** Whose agent and model it has when none is chosen. */
  inherits: string;
  value: Variant;
  onChange(value: Variant): void;
}

export function ChoiceFields({ name, inherits, value, onChange }: Props): ReactNode {
  const providers = useProviders().data ?? [];
  function pickModel(json: string): void {
    const [provider, model]: (string | undefined)[] = JSON.parse(json);
    onChange({ ...value, provider, model });
  }
  return (
    <div className="flex flex-wrap gap-2 *:min-w-0 *:flex-1 *:basis-44">
      <Select
        aria-label={`Agent of ${name}`}
        value={value.agent ?? ""}
        onChange={({ target }) => onChange({ ...value, agent: target.value || undefined })}
      >
        <option value="">{inherits} agent</option>
        {agents.map((agent) => (
          <option key={agent.name} value={agent.name}>
            {agent.label}
          </option>
        ))}
      </Select>
      <Select
        aria-label={`Model of ${name}`}
        value={JSON.stringify(value.provider ? [value.provider, value.model] : [])}
        onChange={({ target }) => pickModel(target.value)}
      >
        <option value="[]">{inherits} model</option>
        {providers.map(({ name: provider, models, defaultModel }) => (
          <optgroup key={provider} label={provider}>
            {[...new Set([defaultModel, ...models])].map((model) => (
              <option key={model} value={JSON.stringify([provider, model])}>
                {model}
              </option>
            ))}
          </optgroup>
        ))}
      </Select>
    </div>
  );
}
