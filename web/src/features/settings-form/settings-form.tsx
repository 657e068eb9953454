import { type Project, type ProjectChange, projectApi } from "@deskhand/protocol";
import { type ChangeEvent, createContext, type ReactNode, use, useEffect } from "react";
import { useCall } from "../../data/index.ts";
import { Button, ErrorText, Form, useDraft } from "../../ui/index.ts";
import { Card } from "./card.tsx";
import { useShowSaved } from "./use-show-saved.ts";

/** The path under which the open section of settings keeps its drafts. */
export const SectionPath = createContext("");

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
  const [edits, setEdits] = useDraft<Partial<Values>>(`${use(SectionPath)}/${card.title}`);
  const update = useCall(projectApi.update, { onSuccess: useShowSaved() });
  const values = { ...saved, ...edits };
  const dirty = JSON.stringify(values) !== JSON.stringify(saved);
  const set = (change: Partial<Values>) => setEdits((old) => ({ ...old, ...change }));
  const bind: Fields<Values>["bind"] = (key) => ({
    value: String(values[key]),
    onChange: (event) => set({ [key]: event.target.value } as Partial<Values>),
  });
  useEffect(() => {
    if (edits && !dirty && !update.isPending) setEdits(null);
  }, [edits, dirty, update.isPending, setEdits]);

  function submit(): void {
    // Not a callback of `mutate`, which is skipped once the person has left the section. A failure shows in the card.
    const onSaved = () => setEdits((now) => (now === edits ? null : now));
    update.mutateAsync({ project: project.id, body: toChange(values) }).then(onSaved, () => {});
  }
  function discard(): void {
    setEdits(null);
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
