import { describeRates, type Price, sourceLabels, usageApi } from "@deskhand/protocol";
import { type ChangeEvent, type ReactNode, useState } from "react";
import { useCall, useProviders } from "../../data/index.ts";
import { Banner, Dialog, DialogForm, Field, Input, Options, Select } from "../../ui/index.ts";
import { limitOf } from "../settings-form/fields.ts";
import { usePrices } from "./queries.ts";

const RATES = [
  { key: "input", label: "Input", required: true },
  { key: "output", label: "Output", required: true },
  { key: "cacheRead", label: "Cache read", required: false },
  { key: "cacheWrite", label: "Cache write", required: false },
] as const;

/** Changes a price or, given none, adds one. A model that turns out to have one starts from it. */
export function PriceDialog({ price, onClose }: { price?: Price; onClose: () => void }): ReactNode {
  const providers = useProviders().data ?? [];
  const [edits, setEdits] = useState<Partial<Record<keyof Price, string>>>({});
  const save = useCall(usageApi.setPrice, { onSuccess: onClose });
  const provider = edits.provider ?? price?.provider ?? providers[0]?.name ?? "";
  const chosen = providers.find(({ name }) => name === provider);
  const model = edits.model ?? price?.model ?? chosen?.defaultModel ?? "";
  const prices = usePrices().data;
  const replaced = price
    ? undefined
    : prices?.find((each) => each.provider === provider && each.model === model.trim());
  const text = (key: keyof Price) => edits[key] ?? String((price ?? replaced)?.[key] ?? "");
  const edit = (key: keyof Price) => (event: ChangeEvent<{ value: string }>) =>
    setEdits({ ...edits, [key]: event.target.value });

  function submit(): void {
    const cached = { cacheRead: limitOf(text("cacheRead")), cacheWrite: limitOf(text("cacheWrite")) };
    const rates = { input: Number(text("input")), output: Number(text("output")), ...cached };
    save.mutate({ body: { provider, model: model.trim(), ...rates } });
  }

  return (
    <Dialog
      onClose={onClose}
      size="sm"
      title={price ? `Price of ${price.model}` : "Add a price"}
      description="In US dollars for a million tokens. It also applies to what has been used already."
    >
      <DialogForm
        onSubmit={submit}
        label={replaced ? "Replace price" : "Save price"}
        call={save}
        disabled={!price && !prices}
      >
        <div className="grid grid-cols-2 gap-3">
          {!price && (
            <>
              <Field label="Provider">
                <Select value={provider} onChange={edit("provider")}>
                  <Options values={providers.map(({ name }) => name)} />
                </Select>
              </Field>
              <Field label="Model">
                <Input
                  required
                  suggestions={chosen?.models ?? []}
                  spellCheck={false}
                  value={model}
                  onChange={edit("model")}
                />
              </Field>
            </>
          )}
          {RATES.map(({ key, label, required }) => (
            <Field key={key} label={label}>
              <Input
                type="number"
                min={0}
                step="any"
                required={required}
                placeholder={required ? undefined : "As input"}
                value={text(key)}
                onChange={edit(key)}
              />
            </Field>
          ))}
        </div>
        {replaced && (
          <Banner tone="warning">
            {replaced.model} already has a price, {sourceLabels[replaced.source]}: {describeRates(replaced)}.
          </Banner>
        )}
      </DialogForm>
    </Dialog>
  );
}
