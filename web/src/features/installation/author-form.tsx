import { type Author, installationApi } from "@deskhand/protocol";
import { useQueryClient } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { keys, useCall } from "../../data/index.ts";
import { Button, ErrorText, Field, Form, Input, toast, useDraft } from "../../ui/index.ts";

export function AuthorForm({ saved }: { saved: Author }): ReactNode {
  const queries = useQueryClient();
  const [edited, setEdited] = useDraft<Author>("installation/author");
  const author = edited ?? saved;
  const save = useCall(installationApi.update, {
    onSuccess: (installation) => {
      queries.setQueryData(keys.installation, installation);
      setEdited(null);
      toast.success("Saved the commit author.");
    },
  });
  return (
    <Form onSubmit={() => save.mutate({ body: { author } })} className="space-y-3 p-4">
      <div className="grid gap-3 sm:grid-cols-2">
        <Field label="Name">
          <Input required value={author.name} onChange={({ target }) => setEdited({ ...author, name: target.value })} />
        </Field>
        <Field label="Email">
          <Input
            required
            inputMode="email"
            value={author.email}
            onChange={({ target }) => setEdited({ ...author, email: target.value })}
          />
        </Field>
      </div>
      <ErrorText error={save.error} />
      <div className="flex flex-wrap justify-end gap-2">
        {edited && (
          <Button variant="ghost" onClick={() => setEdited(null)}>
            Discard
          </Button>
        )}
        <Button variant="ghost" onClick={() => save.mutate({ body: { author: null } })}>
          Use the server's git identity
        </Button>
        <Button type="submit" variant="primary" disabled={!edited} busy={save.isPending}>
          Save
        </Button>
      </div>
    </Form>
  );
}
