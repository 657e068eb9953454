import { ApiError, checkPart, SPECS_BRANCH, type Suggestion, suggestionApi, variablePart } from "@deskhand/protocol";
import { type ReactNode, useState } from "react";
import * as z from "zod";
import { useCall } from "../../data/index.ts";
import {
  Badge,
  Button,
  DialogFooter,
  DiscardDialog,
  ErrorText,
  expendable,
  Form,
  Switch,
  Textarea,
  toast,
  Unsaved,
} from "../../ui/index.ts";
import { CodeEditor } from "../editor/code-editor.tsx";
import { useShowSaved } from "../settings-form/use-show-saved.ts";
import { Found, From, Unused } from "./found.tsx";

const SCRIPTS = [
  { part: "setup", label: "Setup script", hint: "Runs ahead of time, so that tasks start with everything installed." },
  { part: "startup", label: "Startup script", hint: "Runs at every start of a sandbox." },
] as const;

interface Props {
  projectId: string;
  suggestion: Suggestion;
  onClose: () => void;
}

export function SuggestionForm({ projectId, suggestion, onClose }: Props): ReactNode {
  const suggested = new Map<string, string>([
    ...SCRIPTS.map(({ part }) => [part, suggestion[part]] as const).filter(([, script]) => script),
    ...suggestion.variables.map(({ name, value }) => [variablePart(name), value] as const),
    ...suggestion.checks.map(({ name, command }) => [checkPart(name), command] as const),
  ]);
  const [texts, setTexts] = useState(suggested);
  const [conflicts, setConflicts] = useState(suggestion.conflicts);
  const [leftOut, setLeftOut] = useState(suggestion.conflicts);
  const [skipping, setSkipping] = useState(false);
  const isEdited = [...suggested].some(([part, text]) => texts.get(part) !== text);
  const isTaken = (part: string) => texts.has(part) && !leftOut.includes(part);
  const textOf = (part: string) => texts.get(part) ?? "";
  const edit = (part: string, text: string) => setTexts((old) => new Map(old).set(part, text));

  const showSaved = useShowSaved();
  const accept = useCall(suggestionApi.accept, {
    onSuccess(project) {
      showSaved(project);
      toast.success("The set-up is saved");
      onClose();
    },
    onError(error) {
      if (!(error instanceof ApiError && error.code === "suggestion_conflict")) return;
      const found = z.array(z.string()).parse(error.details);
      setConflicts((old) => [...old, ...found]);
      setLeftOut((old) => [...old, ...found]);
    },
  });
  function submit(): void {
    const body = {
      setup: isTaken("setup") ? textOf("setup") : "",
      startup: isTaken("startup") ? textOf("startup") : "",
      variables: suggestion.variables
        .filter(({ name }) => isTaken(variablePart(name)))
        .map(({ name }) => ({ name, value: textOf(variablePart(name)) })),
      checks: suggestion.checks
        .filter(({ name }) => isTaken(checkPart(name)))
        .map(({ name }) => ({ name, command: textOf(checkPart(name)) })),
      replace: conflicts.filter(isTaken),
    };
    accept.mutate({ project: projectId, body });
  }

  const choice = (part: string, label: ReactNode, hint: ReactNode) => (
    <div className="flex min-w-0 flex-wrap items-start justify-between gap-x-3 gap-y-1 wrap-anywhere">
      <Switch
        label={label}
        hint={hint}
        checked={isTaken(part)}
        onCheckedChange={(taken) => setLeftOut(taken ? leftOut.filter((each) => each !== part) : [...leftOut, part])}
      />
      {conflicts.includes(part) && (
        <Badge tone={isTaken(part) ? "warning" : "neutral"}>{isTaken(part) ? "Replaces yours" : "Yours is kept"}</Badge>
      )}
    </div>
  );

  const named = (
    legend: string,
    noun: string,
    partOf: (name: string) => string,
    items: { name: string; from: string }[],
  ) =>
    items.length > 0 && (
      <fieldset className="flex min-w-0 flex-col gap-2">
        <legend className="mb-2 font-medium">{legend}</legend>
        {items.map(({ name, from }) => (
          <div key={name} className="grid items-start gap-x-3 gap-y-1 sm:grid-cols-2">
            {choice(partOf(name), <code className="text-xs">{name}</code>, <From file={from} />)}
            <Textarea
              aria-label={`${noun} of ${name}`}
              rows={1}
              spellCheck={false}
              className="field-sizing-content max-h-40 min-h-8 resize-none font-mono text-xs/4.5"
              value={textOf(partOf(name))}
              onChange={({ target }) => edit(partOf(name), target.value)}
            />
          </div>
        ))}
      </fieldset>
    );

  return (
    <Form {...expendable} onSubmit={submit}>
      <div className="flex flex-col gap-4">
        <Found suggestion={suggestion} />
        {SCRIPTS.filter(({ part }) => texts.has(part)).map(({ part, label, hint }) => (
          <div key={part} className="flex flex-col gap-2">
            {choice(part, label, hint)}
            <CodeEditor
              label={label}
              language="shell"
              value={textOf(part)}
              onChange={(text) => edit(part, text)}
              className={isTaken(part) ? "min-h-20" : "min-h-20 border-dashed"}
            />
          </div>
        ))}
        {named("Checks", "Command", checkPart, suggestion.checks)}
        {named("Variables", "Value", variablePart, suggestion.variables)}
        <Unused items={suggestion.unused} open />
        <Unsaved when={isEdited} />
        <ErrorText error={accept.error} />
      </div>
      <DialogFooter>
        <span className="mr-auto text-xs text-muted max-sm:hidden">
          Scripts are saved on {SPECS_BRANCH}. You can get this again in Settings → Environment.
        </span>
        <Button onClick={() => (isEdited ? setSkipping(true) : onClose())}>Skip</Button>
        <Button type="submit" variant="primary" disabled={![...texts.keys()].some(isTaken)} busy={accept.isPending}>
          Accept
        </Button>
      </DialogFooter>
      {skipping && <DiscardDialog onClose={() => setSkipping(false)} onDiscard={onClose} />}
    </Form>
  );
}
