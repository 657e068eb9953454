import { type Project, type ProjectChange, projectApi } from "@deskhand/protocol";
import { type ChangeEvent, type ReactNode, useState } from "react";
import { useCall } from "../../data/index.ts";
import { Button, ErrorText, Form } from "../../ui/index.ts";
import { Card } from "./card.tsx";
import { useShowSaved } from "./use-show-saved.ts";

type TextKey<Values> = { [Key in keyof Values]: Values[Key] extends string ? Key : never }[keyof Values];

interface Fields<Values> {
  values: Values;
  set(change: Partial<Values>): void;
  /** Props for an input, a text area or a select. */
  bind(key: TextKey<Values>): { value: string; onChange: (event: ChangeEvent<{ value: string }>) => void };
}

interface Props<Values> {
  project: Project;
  title: string;
  description?: ReactNode;
  badge?: ReactNode;
  saved: Values;
  toChange: (values: Values) => ProjectChange;
  children: (form: Fields<Values>) => ReactNode;
}

/** A card with its own Save. Only edited fields are held, so the others follow a change made elsewhere. */
export function SettingsForm<Values extends object>({
  project,
  saved,
  toChange,
  children,
  ...card
}: Props<Values>): ReactNode {
  const [edits, setEdits] = useState<Partial<Values>>({});
  const update = useCall(projectApi.update, { onSuccess: useShowSaved() });
  const values = { ...saved, ...edits };
  const dirty = JSON.stringify(values) !== JSON.stringify(saved);
  const set = (change: Partial<Values>) => setEdits((old) => ({ ...old, ...change }));
  const bind: Fields<Values>["bind"] = (key) => ({
    value: String(values[key]),
    onChange: (event) => set({ [key]: event.target.value } as Partial<Values>),
  });

  function submit(): void {
    const onSuccess = () => setEdits((now) => (now === edits ? {} : now));
    update.mutate({ project: project.id, body: toChange(values) }, { onSuccess });
  }
  function discard(): void {
    setEdits({});
    update.reset();
  }

  const footer = (
    <>
      <span role="status" className="mr-auto text-xs text-muted">
        {dirty ? "Not saved" : update.isSuccess && "Saved"}
      </span>
      {dirty && (
        <Button size="sm" variant="ghost" onClick={discard}>
          Discard
        </Button>
      )}
      <Button
        type="submit"
        size="sm"
        variant={dirty ? "primary" : "secondary"}
        disabled={!dirty}
        busy={update.isPending}
      >
        Save
      </Button>
    </>
  );
  return (
    <Form onSubmit={submit}>
      <Card {...card} footer={footer}>
        {children({ values, set, bind })}
        <ErrorText error={update.error} />
      </Card>
    </Form>
  );
}
