import { type Plan, PlanFile, planApi } from "@deskhand/protocol";
import { useQueryClient } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, hasStatus, keys } from "../../data/index.ts";
import { Button, ErrorText } from "../../ui/index.ts";
import { CodeEditor } from "../editor/code-editor.tsx";
import { Conflict } from "../editor/conflict.tsx";
import type { Version } from "../editor/draft.ts";
import { type FileDraft, useFileDraft } from "../editor/use-file-draft.ts";

function versionOf({ files, commit }: Plan, file: PlanFile): Version {
  return { text: files.find(({ name }) => name === file)?.text ?? "", commit };
}

export function usePlanDraft(task: string, plan: Plan, file: PlanFile, onSaved?: () => void): FileDraft {
  const queries = useQueryClient();
  return useFileDraft(`plan-edit:${task}:${file}`, versionOf(plan, file), async ({ text, commit }) => {
    try {
      const saved = await api.call(planApi.edit, { task, body: { file, text, seen: commit } });
      queries.setQueryData(keys.plan(task), saved);
      onSaved?.();
      return versionOf(saved, file);
    } catch (error) {
      if (hasStatus(error, 409)) await queries.invalidateQueries({ queryKey: keys.plan(task) });
      throw error;
    }
  });
}

/** The files that have an edit in this browser which is not saved. */
export function useUnsavedFiles(task: string, plan: Plan): PlanFile[] {
  const drafts: Record<PlanFile, FileDraft> = {
    "requirements.md": usePlanDraft(task, plan, "requirements.md"),
    "design.md": usePlanDraft(task, plan, "design.md"),
    "tasks.md": usePlanDraft(task, plan, "tasks.md"),
  };
  return PlanFile.options.filter((file) => drafts[file].state !== "saved");
}

export function PlanEditor({
  file,
  draft,
  onClose,
}: {
  file: PlanFile;
  draft: FileDraft;
  onClose: () => void;
}): ReactNode {
  return (
    <div className="flex flex-col gap-2">
      <Conflict draft={draft} name={file} />
      <CodeEditor
        label={file}
        language="markdown"
        value={draft.text}
        onChange={draft.edit}
        onSave={draft.save}
        className="h-96"
      />
      {draft.state !== "conflict" && <ErrorText error={draft.error} />}
      <div className="flex justify-end gap-2">
        <Button
          onClick={() => {
            draft.discard();
            onClose();
          }}
        >
          {draft.state === "saved" ? "Close" : "Discard"}
        </Button>
        <Button variant="primary" disabled={draft.state !== "edited"} busy={draft.saving} onClick={draft.save}>
          Save and commit
        </Button>
      </div>
    </div>
  );
}
