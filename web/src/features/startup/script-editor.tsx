import { ApiError, type Project, SPECS_BRANCH, Startup, shortId, startupApi } from "@deskhand/protocol";
import { useQueryClient } from "@tanstack/react-query";
import { FlaskConical } from "lucide-react";
import type { ReactNode } from "react";
import * as z from "zod";
import { api, useAllowed, useCall, useStored, useTask } from "../../data/index.ts";
import { Banner, Button, ErrorText } from "../../ui/index.ts";
import { CodeEditor } from "../editor/code-editor.tsx";
import { Conflict } from "../editor/conflict.tsx";
import type { Version } from "../editor/draft.ts";
import { useFileDraft } from "../editor/use-file-draft.ts";
import { History } from "./history.tsx";
import { type ScriptKind, scriptKey, scriptKinds } from "./kinds.ts";
import { Trial } from "./trial.tsx";

const TrialId = z.string().nullable();

function isChanged(error: unknown): error is ApiError {
  return error instanceof ApiError && ["startup_changed", "setup_changed"].includes(error.code);
}

function LastTrial({ taskId, unsaved }: { taskId: string; unsaved: boolean }): ReactNode {
  const { data: task, error } = useTask(taskId);
  return task ? <Trial task={task} unsaved={unsaved} /> : <ErrorText error={error} />;
}

export function ScriptEditor({
  project,
  kind,
  saved,
}: {
  project: Project;
  kind: ScriptKind;
  saved: Startup;
}): ReactNode {
  const { title, example, path, routes } = scriptKinds[kind];
  // The setup script is tested by the build that saving it begins.
  const hasTrial = kind === "startup";
  const queries = useQueryClient();
  const [trialId, setTrialId] = useStored(`trial:${project.id}`, TrialId, null);
  const trial = useCall(startupApi.trial, { onSuccess: ({ id }) => setTrialId(id) });

  async function write({ text, commit }: Version): Promise<Version> {
    try {
      const written = await api.call(routes.save, { project: project.id, body: { script: text, seen: commit } });
      queries.setQueryData(scriptKey(project.id, kind), written);
      return { text: written.script, commit: written.commit };
    } catch (error) {
      if (isChanged(error)) queries.setQueryData(scriptKey(project.id, kind), Startup.parse(error.details));
      throw error;
    }
  }
  const draft = useFileDraft(`${kind}-edit:${project.id}`, { text: saved.script, commit: saved.commit }, write);

  const primary = project.repositories.find((repository) => repository.primary);
  const unsaved = draft.state !== "saved";
  const editable = useAllowed("maintain") && primary !== undefined && (saved.source !== "yaml" || unsaved);
  return (
    <>
      {saved.source === "yaml" && (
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
      {!primary && saved.source === "none" && (
        <Banner>The script is kept in the primary repository. Add a repository first.</Banner>
      )}
      {saved.copyOnCodeBranch && (
        <Banner tone="warning">
          {primary?.baseBranch} has a {path} too. That copy has no effect: only the one on {SPECS_BRANCH} runs.
        </Banner>
      )}
      <Conflict draft={draft} name="the script" />
      <div className="flex flex-col gap-2">
        <CodeEditor
          label={title}
          language="shell"
          placeholder={example}
          value={draft.text}
          onChange={editable ? draft.edit : undefined}
          onSave={draft.save}
          className="h-72"
        />
        <ErrorText error={(isChanged(draft.error) ? null : draft.error) ?? trial.error} />
        <div className="flex flex-wrap items-center justify-end gap-2">
          <span role="status" className="mr-auto text-xs text-muted">
            {unsaved ? "Not saved" : saved.source === "branch" && `Saved in ${shortId(saved.commit ?? "")}`}
          </span>
          {unsaved && (
            <Button size="sm" variant="ghost" onClick={draft.discard}>
              Discard
            </Button>
          )}
          {!unsaved && hasTrial && (
            <Button
              size="sm"
              icon={FlaskConical}
              disabled={saved.source === "none"}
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
      {hasTrial && trialId && <LastTrial key={trialId} taskId={trialId} unsaved={unsaved} />}
      {saved.commit && (
        <History
          projectId={project.id}
          kind={kind}
          commit={saved.commit}
          onRestore={unsaved ? undefined : draft.edit}
        />
      )}
    </>
  );
}
