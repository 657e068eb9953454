import { ApiError, type Applied, decodeText, projectApi, YamlRemark } from "@deskhand/protocol";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { clsx } from "clsx";
import { FileUp } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { keys, useCall } from "../../data/index.ts";
import { Button, Dialog, DialogFooter, type DialogState, ErrorText, toast, tones, Unsaved } from "../../ui/index.ts";
import { paths, useNavigate } from "../../ui/navigation/index.ts";
import { CodeEditor } from "../editor/code-editor.tsx";

const MAX_BYTES = 2_000_000;
const EXAMPLE = "apiVersion: helix.ml/v1alpha1\nkind: Project\nmetadata:\n  name: my-project";

interface RemarksProps {
  kind: "Errors" | "Warnings";
  remarks: YamlRemark[];
  onLine: (line: number) => void;
}

function Remarks({ kind, remarks, onLine }: RemarksProps): ReactNode {
  if (remarks.length === 0) return null;
  return (
    <ul
      aria-label={kind}
      className={clsx("flex flex-col gap-1 rounded-lg px-3 py-2", tones[kind === "Errors" ? "danger" : "warning"])}
    >
      {remarks.map(({ line, key, message }) => (
        <li key={`${line} ${key} ${message}`} className="wrap-anywhere">
          {line !== null && (
            <button
              type="button"
              className="mr-2 min-h-6 font-medium underline underline-offset-2"
              onClick={() => onLine(line)}
            >
              Line {line}
            </button>
          )}
          {key && <code className="mr-2 text-xs">{key}</code>}
          <span className="text-fg">{message}</span>
        </li>
      ))}
    </ul>
  );
}

function Preview({ applied: { name, created, changes } }: { applied: Applied }): ReactNode {
  const verdict = created ? "will be created" : changes.length > 0 ? "will be changed" : "already matches this file";
  return (
    <div className="rounded-lg border px-3 py-2 wrap-anywhere">
      <p>
        <strong className="font-semibold">{name}</strong> {verdict}.
      </p>
      <ul className="list-disc pl-5 text-muted">
        {changes.map((change) => (
          <li key={change}>{change}</li>
        ))}
      </ul>
    </div>
  );
}

function ImportForm({ onDone }: { onDone: () => void }): ReactNode {
  const navigate = useNavigate();
  const [yaml, setYaml] = useState("");
  const [reveal, setReveal] = useState<{ line: number }>();
  const picker = useRef<HTMLInputElement>(null);
  const queries = useQueryClient();
  const apply = useCall(projectApi.apply, {
    async onSuccess({ name, created, projectId }, { body }) {
      if (body.dryRun) return;
      await queries.invalidateQueries({ queryKey: keys.projects });
      toast.success(`${created ? "Created" : "Updated"} ${name}`);
      onDone();
      if (projectId) navigate(paths.project(projectId));
    },
  });
  const open = useMutation({
    async mutationFn(file: File) {
      if (file.size > MAX_BYTES) throw new Error(`${file.name} is over 2 MB, which is too large for a project's YAML.`);
      const text = decodeText(new Uint8Array(await file.arrayBuffer()));
      setYaml(text);
      apply.mutate({ body: { yaml: text, dryRun: true } });
    },
  });

  // Errors stay while they are being mended, but a preview holds only for the text it was made from.
  const current = apply.variables?.body.yaml === yaml;
  const preview = current ? apply.data : undefined;
  const applying = apply.isPending && !apply.variables.body.dryRun;
  const errors = apply.error instanceof ApiError ? YamlRemark.array().safeParse(apply.error.details).data : undefined;
  const onLine = (line: number) => setReveal({ line });
  return (
    <>
      <CodeEditor
        label="Project YAML"
        language="yaml"
        placeholder={EXAMPLE}
        value={yaml}
        onChange={setYaml}
        reveal={reveal}
        className="h-[min(20rem,36dvh)]"
      />
      <Unsaved when={yaml.trim() !== ""} />
      <div aria-live="polite" className="mt-3 flex flex-col gap-2">
        <ErrorText error={open.error ?? (errors?.length ? null : apply.error)} />
        <Remarks kind="Errors" remarks={errors ?? []} onLine={onLine} />
        {preview && <Preview applied={preview} />}
        <Remarks kind="Warnings" remarks={preview?.warnings ?? []} onLine={onLine} />
      </div>
      <DialogFooter>
        <input
          ref={picker}
          type="file"
          accept=".yaml,.yml"
          hidden
          onChange={({ target }) => {
            if (target.files?.[0]) open.mutate(target.files[0]);
            target.value = "";
          }}
        />
        <Button icon={FileUp} className="mr-auto" onClick={() => picker.current?.click()}>
          Choose a file…
        </Button>
        <Button
          variant="primary"
          disabled={yaml.trim() === ""}
          busy={apply.isPending}
          onClick={() => apply.mutate({ body: { yaml, dryRun: !preview } })}
        >
          {preview || applying ? "Apply" : "Preview"}
        </Button>
      </DialogFooter>
    </>
  );
}

export function ImportYamlDialog(state: DialogState): ReactNode {
  return (
    <Dialog
      {...state}
      size="lg"
      title="Import a project's YAML"
      description="It creates the project that it names, or updates it. Nothing changes until you apply the preview."
    >
      <ImportForm onDone={state.onClose} />
    </Dialog>
  );
}
