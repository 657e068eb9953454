import { type Skill, skillApi } from "@deskhand/protocol";
import { KeyRound, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useCall } from "../../data/index.ts";
import { Button, ErrorText, Field, Form, IconButton, Input } from "../../ui/index.ts";

const empty = { name: "", value: "" };

export function SkillSecrets({ skill: { name: skill, secrets } }: { skill: Skill }): ReactNode {
  const [draft, setDraft] = useState(empty);
  const set = useCall(skillApi.setSecret, { onSuccess: () => setDraft(empty) });
  const remove = useCall(skillApi.removeSecret);
  const name = draft.name.trim();

  return (
    <>
      <p className="text-xs text-muted">
        The skill's scripts get these as environment variables, and their output is masked. The agent chooses the
        arguments and can see command lines, so give a secret only to scripts that you have read.
      </p>
      {secrets.length > 0 && (
        <ul className="divide-y rounded-md border">
          {secrets.map((each) => (
            <li key={each} className="flex items-center gap-2 py-0.5 pr-1 pl-2.5">
              <KeyRound aria-hidden className="size-3.5 shrink-0 text-muted" />
              <span className="min-w-0 flex-1 truncate font-mono text-xs">{each}</span>
              <IconButton icon={Trash2} label={`Remove ${each}`} onClick={() => remove.mutate({ skill, name: each })} />
            </li>
          ))}
        </ul>
      )}
      <Form
        onSubmit={() => set.mutate({ skill, name, body: { value: draft.value.trim() } })}
        className="flex flex-wrap items-end gap-2"
      >
        <Field label="Name" className="flex-1 basis-32">
          <Input
            required
            placeholder="API_TOKEN"
            autoComplete="off"
            spellCheck={false}
            value={draft.name}
            onChange={(event) => setDraft({ ...draft, name: event.target.value })}
          />
        </Field>
        <Field label="Value" className="flex-1 basis-32">
          <Input
            required
            type="password"
            autoComplete="new-password"
            value={draft.value}
            onChange={(event) => setDraft({ ...draft, value: event.target.value })}
          />
        </Field>
        <Button type="submit" busy={set.isPending} disabled={!name}>
          {secrets.includes(name) ? "Replace secret" : "Add secret"}
        </Button>
      </Form>
      <ErrorText error={set.error ?? remove.error} />
    </>
  );
}
