import { projectApi } from "@deskhand/protocol";
import { useQueryClient } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { keys, randomKey, useCall } from "../../data/index.ts";
import {
  Button,
  Dialog,
  DialogFooter,
  type DialogState,
  ErrorText,
  expendable,
  Field,
  Form,
  IconButton,
  Input,
  Select,
} from "../../ui/index.ts";
import { paths, useNavigate } from "../../ui/navigation/index.ts";
import { useOpenOverlay } from "../../ui/overlay.ts";
import { RepositoryPicker } from "../forges/repository-picker.tsx";
import { SUGGESTING, useHasSuggestion } from "../suggestion/use-suggestion.ts";
import { CredentialField } from "./credential-field.tsx";
import {
  type CredentialDraft,
  noCredential,
  type RepositoryDraft,
  repositoriesOf,
  suggestName,
} from "./repository-draft.ts";

const emptyRepository = (): RepositoryDraft => ({ id: randomKey(), url: "", credential: noCredential });

interface RowProps {
  label: string;
  value: RepositoryDraft;
  onChange: (value: RepositoryDraft) => void;
  onRemove?: () => void;
}

function RepositoryRow({ label, value, onChange, onRemove }: RowProps): ReactNode {
  const setCredential = (credential: CredentialDraft): void => onChange({ ...value, credential });
  return (
    <div className="space-y-3 rounded-lg border bg-subtle p-3">
      <div className="flex flex-wrap items-end gap-2">
        <Field label={label} className="flex-1 basis-56">
          <Input
            placeholder="https://github.com/you/app.git"
            spellCheck={false}
            autoCapitalize="off"
            value={value.url}
            onChange={({ target }) => onChange({ ...value, url: target.value })}
          />
        </Field>
        <Field label="Credential" className="w-28">
          <Select
            value={value.credential.kind}
            onChange={({ target }) =>
              setCredential({ ...value.credential, kind: target.value as CredentialDraft["kind"] })
            }
          >
            <option value="none">None</option>
            <option value="token">Token</option>
            <option value="ssh">SSH key</option>
          </Select>
        </Field>
        {onRemove && <IconButton icon={X} size="md" label="Remove this repository" onClick={onRemove} />}
      </div>
      <CredentialField value={value.credential} onChange={setCredential} />
    </div>
  );
}

/** Stays mounted while closed, so that what was typed outlives a stray Escape. */
export function NewProjectDialog(state: DialogState): ReactNode {
  const navigate = useNavigate();
  const queries = useQueryClient();
  const open = useOpenOverlay();
  const [name, setName] = useState<string | null>(null);
  const [drafts, setDrafts] = useState(() => [emptyRepository()]);
  const shownName = name ?? suggestName(drafts[0]?.url ?? "");
  const hasSuggestion = useHasSuggestion();
  const create = useCall(projectApi.create, {
    onSuccess: async (project) => {
      await queries.invalidateQueries({ queryKey: keys.projects });
      const suggests = await hasSuggestion(project.id);
      setName(null);
      setDrafts([emptyRepository()]);
      state.onClose();
      navigate(paths.project(project.id) + (suggests ? `?${SUGGESTING}=1` : ""));
    },
  });

  return (
    <Dialog
      {...state}
      title="New project"
      description="Give an HTTPS or SSH address, or a path on the server. Agents push their work to a branch of their own."
    >
      <Form
        {...expendable}
        onSubmit={() => create.mutate({ body: { name: shownName, repositories: repositoriesOf(drafts) } })}
        className="space-y-3"
      >
        {drafts.map((draft, index) => (
          <RepositoryRow
            key={draft.id}
            label={index === 0 ? "Git URL" : `Git URL ${index + 1}`}
            value={draft}
            onChange={(next) => setDrafts(drafts.with(index, next))}
            onRemove={index > 0 ? () => setDrafts(drafts.toSpliced(index, 1)) : undefined}
          />
        ))}
        <div className="flex flex-wrap gap-1">
          <Button variant="ghost" size="sm" icon={Plus} onClick={() => setDrafts([...drafts, emptyRepository()])}>
            Add another repository
          </Button>
          <RepositoryPicker
            taken={drafts.map(({ url }) => url)}
            onPick={(url) =>
              setDrafts([...drafts.filter((draft) => draft.url.trim() !== ""), { ...emptyRepository(), url }])
            }
          />
        </div>
        <Field label="Name">
          <Input required maxLength={100} value={shownName} onChange={({ target }) => setName(target.value)} />
        </Field>
        <ErrorText error={create.error} />
        <DialogFooter>
          <Button variant="ghost" className="mr-auto" onClick={() => open("import")}>
            Import from YAML
          </Button>
          <span role="status" className="text-muted">
            {create.isPending && "Fetching the repositories…"}
          </span>
          <Button type="submit" variant="primary" busy={create.isPending}>
            Create project
          </Button>
        </DialogFooter>
      </Form>
    </Dialog>
  );
}
