import {
  describeLimit,
  describeRates,
  EFFORTS,
  LIMIT_NAMES,
  type LimitOverrides,
  limitLabels,
  type ModelDetails,
  providerApi,
  sourceLabels,
} from "@deskhand/protocol";
import { type ChangeEvent, type ReactNode, useState } from "react";
import { useCall } from "../../data/index.ts";
import { DialogForm, Field, Input, Select, Switch, toast } from "../../ui/index.ts";
import { Warnings } from "./warnings.tsx";

type Name = keyof LimitOverrides;

/** An empty control is automatic. */
function overridesOf(text: (name: Name) => string): LimitOverrides {
  const count = (name: Name) => (text(name) === "" ? null : Number(text(name)));
  const flag = (name: Name) => (text(name) === "" ? null : text(name) === "true");
  return {
    context: count("context"),
    output: count("output"),
    images: flag("images"),
    reasoning: flag("reasoning"),
    effort: EFFORTS.find((effort) => effort === text("effort")) ?? null,
  };
}

export function LimitsForm({ details, onSaved }: { details: ModelDetails; onSaved: () => void }): ReactNode {
  const { provider, model, isDefault, limits, sources, automatic, overrides, price, warnings } = details;
  const [edits, setEdits] = useState<Partial<Record<Name, string>>>({});
  const [makeDefault, setMakeDefault] = useState(false);
  const save = useCall(providerApi.setModel, {
    onSuccess: () => {
      toast.success(`Saved. It holds for ${model} from the next message.`);
      onSaved();
    },
  });
  const text = (name: Name) => edits[name] ?? String(overrides[name] ?? "");

  function hintOf(name: Name): string {
    const source = sources[name];
    if (limits[name] === null && name !== "effort") return "Not known.";
    const now = `Now ${describeLimit(limits, name)}${source ? `, ${sourceLabels[source]}` : ""}.`;
    const otherwise = source === "person" && automatic[name] !== null;
    return otherwise ? `${now} Automatic is ${describeLimit(automatic, name)}.` : now;
  }

  function controlOf(name: Name): ReactNode {
    const bound = {
      value: text(name),
      onChange: ({ target }: ChangeEvent<{ value: string }>) => setEdits({ ...edits, [name]: target.value }),
    };
    if (name === "context" || name === "output")
      return <Input type="number" min={1} placeholder="Automatic" {...bound} />;
    const choices =
      name === "effort" ? EFFORTS.map((effort) => [effort, effort]) : Object.entries({ true: "yes", false: "no" });
    return (
      <Select {...bound}>
        <option value="">Automatic</option>
        {choices.map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </Select>
    );
  }

  return (
    <DialogForm
      onSubmit={() => save.mutate({ provider, body: { model, makeDefault, ...overridesOf(text) } })}
      label="Save limits"
      call={save}
    >
      <Warnings warnings={warnings} />
      <div className="grid grid-cols-2 gap-x-3 gap-y-4">
        {LIMIT_NAMES.map((name) => (
          <Field key={name} label={limitLabels[name]} hint={hintOf(name)}>
            {controlOf(name)}
          </Field>
        ))}
        <div>
          <p className="font-medium">Price</p>
          <p className="mt-1.5 text-xs text-muted">
            {price
              ? `${describeRates(price)}, for a million tokens, ${sourceLabels[price.source]}.`
              : "Not known. You can add one under Prices."}
          </p>
        </div>
      </div>
      {!isDefault && (
        <Switch
          label="Make it the default"
          hint="It is tried first, with one small request."
          checked={makeDefault}
          onCheckedChange={setMakeDefault}
        />
      )}
    </DialogForm>
  );
}
