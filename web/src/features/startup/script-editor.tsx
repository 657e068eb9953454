import { ApiError, type Project, SPECS_BRANCH, STARTUP_PATH, Startup, startupApi } from "@deskhand/protocol";
import { useQueryClient } from "@tanstack/react-query";
import { FlaskConical } from "lucide-react";
import type { ReactNode } from "react";
import * as z from "zod";
import { api, keys, useCall, useStored, useTask } from "../../data/index.ts";
import { Banner, Button, ErrorText } from "../../ui/index.ts";
import { CodeEditor } from "../editor/code-editor.tsx";
import { Conflict } from "../editor/conflict.tsx";
import type { Version } from "../editor/draft.ts";
import { useFileDraft } from "../editor/use-file-draft.ts";
import { History } from "./history.tsx";
import { Trial } from "./trial.tsx";

const TrialId = z.string().nullable();
const EXAMPLE = "#!/bin/bash\nset -e\nnpm install\nnpm run dev &";

function isChanged(error: unknown): error is ApiError {
  return error instanceof ApiError && error.code === "startup_changed";
}

function LastTrial({ taskId, unsaved }: { taskId: string; unsaved: boolean }): ReactNode {
  const { data: task, error } = useTask(taskId);
  return task ? <Trial task={task} unsaved={unsaved} /> : <ErrorText error={error} />;
}

export function ScriptEditor({ project, startup }: { project: Project; startup: Startup }): ReactNode {
  const queries = useQueryClient();
  const [trialId, setTrialId] = useStored(`trial:${project.id}`, TrialId, null);
  const trial = useCall(startupApi.trial, { onSuccess: ({ id }) => setTrialId(id) });

  async function write({ text, commit }: Version): Promise<Version> {
    try {
      const saved = await api.call(startupApi.save, { project: project.id, body: { script: text, seen: commit } });
      queries.setQueryData(keys.startup(project.id), saved);
      return { text: saved.script, commit: saved.commit };
    } catch (error) {
      if (isChanged(error)) queries.setQueryData(keys.startup(project.id), Startup.parse(error.details));
      throw error;
    }
  }
  const draft = useFileDraft(`startup-edit:${project.id}`, { text: startup.script, commit: startup.commit }, write);

  const primary = project.repositories.find((repository) => repository.primary);
  const unsaved = draft.state !== "saved";
  const editable = primary !== undefined && (startup.source !== "yaml" || unsaved);
  return (
    <>
      {startup.source === "yaml" && (
        <Banner
          tone="accent"
          actions={
            primary &&
            !unsaved && (
              <Button size="sm" busy={draft.saving} onClick={draft.overwrite}>
                Copy it to the branch
              </Button>
            )
          }
        >
          {primary ? `${SPECS_BRANCH} has no script` : "This project has no repository"}, so the one in the project's
          YAML is used. It is read-only here: change the YAML and apply it again
          {primary && ", or copy it to the branch and edit it there"}.
        </Banner>
      )}
      {!primary && startup.source === "none" && (
        <Banner>The script is kept in the primary repository. Add a repository first.</Banner>
      )}
      {startup.copyOnCodeBranch && (
        <Banner tone="warning">
          {primary?.baseBranch} has a {STARTUP_PATH} too. That copy has no effect: only the one on {SPECS_BRANCH} runs.
        </Banner>
      )}
      <Conflict draft={draft} name="the script" />
      <div className="flex flex-col gap-2">
        <CodeEditor
          label="Startup script"
          language="shell"
          placeholder={EXAMPLE}
          value={draft.text}
          onChange={editable ? draft.edit : undefined}
          onSave={draft.save}
          className="h-72"
        />
        <ErrorText error={(isChanged(draft.error) ? null : draft.error) ?? trial.error} />
        <div className="flex flex-wrap items-center justify-end gap-2">
          <span role="status" className="mr-auto text-xs text-muted">
            {unsaved ? "Not saved" : startup.source === "branch" && `Saved in ${startup.commit?.slice(0, 7)}`}
          </span>
          {unsaved ? (
            <Button size="sm" variant="ghost" onClick={draft.discard}>
              Discard
            </Button>
          ) : (
            <Button
              size="sm"
              icon={FlaskConical}
              disabled={startup.source === "none"}
              busy={trial.isPending}
              onClick={() => trial.mutate({ project: project.id })}
            >
              Test in a new sandbox
            </Button>
          )}
          {editable && (
            <Button
              size="sm"
              variant={unsaved ? "primary" : "secondary"}
              disabled={draft.state !== "edited"}
              busy={draft.saving}
              onClick={draft.save}
            >
              Save and push
            </Button>
          )}
        </div>
      </div>
      {trialId && <LastTrial key={trialId} taskId={trialId} unsaved={unsaved} />}
      {startup.commit && (
        <History projectId={project.id} commit={startup.commit} onRestore={unsaved ? undefined : draft.edit} />
      )}
    </>
  );
}
