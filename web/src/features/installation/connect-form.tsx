import {
  type ConnectedProvider,
  formatLabels,
  formatOfKind,
  type Provider,
  type ProviderKind,
  providerApi,
} from "@deskhand/protocol";
import { type ChangeEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { useCall, useProviders } from "../../data/index.ts";
import {
  Button,
  DialogFooter,
  ErrorText,
  Field,
  Form,
  Input,
  Options,
  Select,
  Switch,
  Textarea,
} from "../../ui/index.ts";
import type { Preset } from "./presets.ts";

export type Draft = Partial<Record<"baseUrl" | "key" | "defaultModel" | "name" | "headers" | "kind", string>>;

interface Props {
  preset: Preset;
  draft: Draft;
  onDraft: (draft: Draft) => void;
  onConnected: (provider: ConnectedProvider) => void;
}

export function ConnectForm({ preset, draft, onDraft, onConnected }: Props): ReactNode {
  const { address, needsKey, model, kinds } = preset;
  const [check, setCheck] = useState(true);
  const [dropHeaders, setDropHeaders] = useState(false);
  const connect = useCall(providerApi.connect);
  // Closing the dialog gives up the check, and nothing is stored.
  const asking = useRef<AbortController | null>(null);
  useEffect(() => () => asking.current?.abort(), []);

  // The form can be taller than the window, and Enter sends it from any field.
  const end = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (connect.status !== "idle") end.current?.scrollIntoView({ block: "nearest" });
  }, [connect.status]);

  const values: Draft = { baseUrl: "start" in address ? address.start : "", kind: preset.kind, ...draft };
  const name = values.name?.trim() || preset.value;
  const replaced: Provider | undefined = useProviders().data?.find((provider) => provider.name === name);
  const stored = replaced?.headers.join(", ");

  const bind = (field: keyof Draft) => ({
    value: values[field] ?? "",
    spellCheck: false,
    autoComplete: "off",
    onChange: ({ target }: ChangeEvent<{ value: string }>) => onDraft({ ...draft, [field]: target.value }),
  });

  function submit(): void {
    const given = Object.fromEntries(Object.entries(values).filter(([, value]) => value.trim() !== ""));
    const body = { ...(dropHeaders && { headers: "" }), ...given, kind: values.kind as ProviderKind, name, check };
    asking.current = new AbortController();
    connect.mutate({ body, signal: asking.current.signal }, { onSuccess: onConnected });
  }

  return (
    <Form onSubmit={submit} className="space-y-4">
      <Field label="Address" hint={preset.addressHint}>
        <Input required={!("own" in address)} placeholder={Object.values(address)[0]} {...bind("baseUrl")} />
      </Field>
      <Field label="API key" hint={!needsKey && "Leave it empty if the server asks for none."}>
        <Input required={needsKey && !values.headers && !stored} type="password" {...bind("key")} />
      </Field>
      <div className="grid gap-x-3 gap-y-4 sm:grid-cols-2">
        <Field label={model?.label ?? "Default model"}>
          <Input
            placeholder={model?.example ?? replaced?.defaultModel ?? "Chosen for you"}
            maxLength={200}
            {...bind("defaultModel")}
          />
        </Field>
        <Field label="Name" hint={replaced && `Replaces ${replaced.name}, and keeps the limits that you set.`}>
          <Input placeholder={preset.value} maxLength={60} {...bind("name")} />
        </Field>
      </div>
      <details>
        <summary className="w-fit cursor-pointer text-muted">More options</summary>
        <div className="mt-3 space-y-4">
          {kinds && (
            <Field label="Format" hint="It decides which agents can use the provider.">
              <Select {...bind("kind")}>
                <Options values={kinds} label={(kind) => formatLabels[formatOfKind[kind]]} />
              </Select>
            </Field>
          )}
          <Field
            label="Extra headers"
            hint={
              stored ? `Left empty, the same address keeps ${stored}.` : "One to a line. They are stored like a key."
            }
          >
            <Textarea rows={2} placeholder={preset.exampleHeader ?? "Name: value"} {...bind("headers")} />
          </Field>
          {stored && (
            <Switch label="Forget the stored headers" checked={dropHeaders} onCheckedChange={setDropHeaders} />
          )}
          <Switch
            label="Try the model first"
            hint="One small request, which asks it to call a tool."
            checked={check}
            onCheckedChange={setCheck}
          />
        </div>
      </details>
      <div ref={end} className="scroll-mb-5">
        <ErrorText error={connect.error} />
        <DialogFooter>
          {connect.isPending && check && (
            <p role="status" className="mr-auto text-xs text-muted">
              Asking the model. One that must load can take minutes.
            </p>
          )}
          <Button type="submit" variant="primary" busy={connect.isPending}>
            {check ? "Check and connect" : "Connect"}
          </Button>
        </DialogFooter>
      </div>
    </Form>
  );
}
