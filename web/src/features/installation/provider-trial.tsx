import {
  agents,
  CUSTOM_AGENT,
  type Provider,
  type ProviderTrial,
  runProviderTrial,
  TRIAL_SECONDS,
} from "@deskhand/protocol";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { api } from "../../data/index.ts";
import {
  Button,
  Dialog,
  DialogFooter,
  ErrorText,
  expendable,
  Field,
  Form,
  Input,
  Options,
  Select,
} from "../../ui/index.ts";
import { ProviderTrialReport } from "./provider-trial-report.tsx";

const testable = agents.filter(({ name }) => name !== CUSTOM_AGENT);
const TIME_LIMITS = [TRIAL_SECONDS, 900, 3600];

function TrialForm({ provider }: { provider: Provider }): ReactNode {
  const [model, setModel] = useState(provider.defaultModel);
  const [agent, setAgent] = useState(agents[0].name);
  const [timeoutSeconds, setTimeoutSeconds] = useState(TRIAL_SECONDS);
  const [report, setReport] = useState<ProviderTrial | null>(null);
  const running = useRef<AbortController | null>(null);
  useEffect(() => () => running.current?.abort(), []);

  const trial = useMutation({
    mutationFn(signal: AbortSignal) {
      const body = { model: model.trim() || undefined, agent, timeoutSeconds };
      return runProviderTrial(api, { provider: provider.name, body, signal }, setReport);
    },
  });

  function start(): void {
    running.current = new AbortController();
    setReport(null);
    trial.mutate(running.current.signal);
  }

  function stop(): void {
    running.current?.abort();
    trial.reset();
  }

  return (
    <Form {...expendable} onSubmit={start}>
      <div className="flex flex-col gap-3">
        <fieldset disabled={trial.isPending} className="grid min-w-0 grid-cols-2 gap-3 sm:grid-cols-[2fr_1.2fr_1fr]">
          <Field label="Model" className="max-sm:col-span-2">
            <Input
              suggestions={provider.models}
              value={model}
              placeholder={provider.defaultModel}
              disabled={provider.kind === "scripted"}
              onChange={(event) => setModel(event.target.value)}
            />
          </Field>
          <Field label="Agent">
            <Select value={agent} onChange={(event) => setAgent(event.target.value)}>
              {testable.map(({ name, label }) => (
                <option key={name} value={name}>
                  {label}
                </option>
              ))}
            </Select>
          </Field>
          <Field label="Time limit">
            <Select value={timeoutSeconds} onChange={(event) => setTimeoutSeconds(Number(event.target.value))}>
              <Options values={TIME_LIMITS} label={(seconds) => `${seconds / 60} minutes`} />
            </Select>
          </Field>
        </fieldset>
        {report && (trial.isPending || trial.isSuccess) && <ProviderTrialReport report={report} />}
        <ErrorText error={trial.error} />
      </div>
      <DialogFooter>
        {trial.isPending && <Button onClick={stop}>Stop</Button>}
        <Button type="submit" variant="primary" busy={trial.isPending}>
          {trial.isSuccess ? "Run again" : "Run test"}
        </Button>
      </DialogFooter>
    </Form>
  );
}

export function ProviderTrialDialog({ provider, onClose }: { provider: Provider; onClose: () => void }): ReactNode {
  const cost = provider.kind === "scripted" ? "" : " The provider charges for it as for any task.";
  return (
    <Dialog
      onClose={onClose}
      title={`Test ${provider.name}`}
      description={`An agent is asked to write one small file in a sandbox, which is then deleted.${cost}`}
    >
      <TrialForm provider={provider} />
    </Dialog>
  );
}
