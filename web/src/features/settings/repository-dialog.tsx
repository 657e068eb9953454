import { type Credential, type Project, projectApi, type Repository } from "@deskhand/protocol";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api } from "../../data/index.ts";
import { Dialog, DialogForm, Field, Input, type ReadField, Select, Textarea } from "../../ui/index.ts";
import { useSearchParam } from "../../ui/navigation/index.ts";
import { RepositoryPicker } from "../forges/repository-picker.tsx";
import { useShowSaved } from "../settings-form/use-show-saved.ts";
import { SUGGESTING, useHasSuggestion } from "../suggestion/use-suggestion.ts";

type Access = "keep" | Repository["credential"];

function credentialOf(access: Access, field: (name: string) => string): Credential | null | undefined {
  if (access === "token") return { kind: "token", token: field("token"), username: field("username") || undefined };
  if (access === "ssh") return { kind: "ssh", privateKey: `${field("key")}\n` };
  return access === "none" ? null : undefined;
}

interface Props {
  project: Project;
  /** Without one, the dialog attaches a new repository. */
  repository?: Repository;
  onClose: () => void;
}

export function RepositoryDialog({ project, repository, onClose }: Props): ReactNode {
  const stored = repository !== undefined && repository.credential !== "none";
  const [access, setAccess] = useState<Access>(stored ? "keep" : "none");
  const [url, setUrl] = useState("");
  const showSaved = useShowSaved();
  const hasSuggestion = useHasSuggestion();
  const [, suggest] = useSearchParam(SUGGESTING);
  const save = useMutation({
    mutationFn: (read: ReadField) => {
      const field = (name: string) => read(name).trim();
      const credential = credentialOf(access, field);
      const baseBranch = field("branch") || undefined;
      return repository
        ? api.call(projectApi.updateRepository, {
            project: project.id,
            repository: repository.id,
            body: { baseBranch, credential },
          })
        : api.call(projectApi.addRepository, {
            project: project.id,
            body: { url: field("url"), baseBranch, credential: credential ?? undefined },
          });
    },
    onSuccess: async (saved) => {
      const suggests = !repository && saved.repositories.length === 1 && (await hasSuggestion(project.id));
      showSaved(saved);
      onClose();
      if (suggests) suggest("1");
    },
  });
  const hint = "Stored encrypted, and used only by the server. It never enters a sandbox.";
  return (
    <Dialog
      onClose={onClose}
      title={repository ? `Edit ${repository.name}` : "Add a repository"}
      description={repository?.url}
    >
      <DialogForm
        onSubmit={save.mutate}
        autoComplete="off"
        label={repository ? "Save" : "Add repository"}
        doing="Fetching the repository…"
        call={save}
        onCancel={onClose}
      >
        {!repository && (
          <Field label="Git URL" hint="HTTPS, SSH, or a path on the server.">
            <Input
              name="url"
              value={url}
              onChange={({ target }) => setUrl(target.value)}
              required
              spellCheck={false}
              placeholder="https://git.example.com/team/app.git"
            />
          </Field>
        )}
        {!repository && (
          <RepositoryPicker
            className="-mt-2 self-start"
            taken={project.repositories.map(({ url }) => url)}
            onPick={setUrl}
          />
        )}
        <div className="grid gap-4 sm:grid-cols-2">
          <Field label="Base branch">
            <Input
              name="branch"
              required={!!repository}
              defaultValue={repository?.baseBranch}
              placeholder="Its default branch"
            />
          </Field>
          <Field label="Credential">
            <Select value={access} onChange={(event) => setAccess(event.target.value as Access)}>
              {stored && <option value="keep">Keep the stored one</option>}
              <option value="none">None</option>
              <option value="token">{stored ? "A new access token" : "Access token"}</option>
              <option value="ssh">{stored ? "A new SSH key" : "SSH key"}</option>
            </Select>
          </Field>
        </div>
        {access === "token" && (
          <div className="grid gap-4 sm:grid-cols-2">
            <Field label="Token" hint={hint}>
              <Input name="token" type="password" autoComplete="new-password" required />
            </Field>
            <Field label="User name" hint="Only if the host asks for one.">
              <Input name="username" />
            </Field>
          </div>
        )}
        {access === "ssh" && (
          <Field label="Private key" hint={hint}>
            <Textarea name="key" required spellCheck={false} className="font-mono text-xs" />
          </Field>
        )}
      </DialogForm>
    </Dialog>
  );
}
