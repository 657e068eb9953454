import { BUILT_IN_PROJECT, SCRIPTED_PROVIDER, taskApi } from "@deskhand/protocol";
import { ArrowUp, Bot, Globe } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { useCreate, useProject, useProviders, useWarmSpare } from "../../data/index.ts";
import { Button, ErrorText, LinkButton } from "../../ui/index.ts";
import { paths, useNavigate } from "../../ui/navigation/index.ts";
import { AttachButton, AttachmentList } from "../attachments/attachment-controls.tsx";
import { usePrompt } from "../attachments/prompt.tsx";
import { drafts } from "../attachments/use-attachments.ts";
import { GrowingField } from "../composer/growing-field.tsx";

function useModelName(): string {
  const settings = useProject(BUILT_IN_PROJECT.id).data?.settings;
  const providers = useProviders().data ?? [];
  const provider = settings?.provider
    ? providers.find(({ name }) => name === settings.provider)
    : (providers.find(({ kind }) => kind !== SCRIPTED_PROVIDER) ?? providers[0]);
  if (provider?.kind === SCRIPTED_PROVIDER) return "Scripted model";
  return settings?.model ?? provider?.defaultModel ?? "Model";
}

/** Starts a task that has no repository. */
export function TaskBox(): ReactNode {
  const navigate = useNavigate();
  const prompt = usePrompt("draft:home", drafts.home);
  const { attachments } = prompt;
  const model = useModelName();
  // Not at every visit to the home page, since a spare takes a place that another project's could have.
  const [focused, setFocused] = useState(false);
  useWarmSpare(BUILT_IN_PROJECT.id, focused);
  const create = useCreate(taskApi.create, {
    onSuccess(task) {
      prompt.clear();
      navigate(paths.task(task.id));
    },
  });
  const ready = prompt.ready && !create.isPending;

  function start(): void {
    if (ready) create.mutate({ project: BUILT_IN_PROJECT.id, body: { ...prompt.body, skipPlan: true } });
  }
  function onKeyDown(event: KeyboardEvent): void {
    // An input method's Enter is not ours; Safari marks it only by 229.
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    start();
  }

  return (
    <div className="space-y-2">
      <div
        className="rounded-xl border border-line-strong bg-raised shadow-xs has-[textarea:focus]:border-accent has-[textarea:focus]:ring-2 has-[textarea:focus]:ring-accent/20 data-over:border-accent data-over:bg-accent-soft"
        {...attachments.drop}
      >
        <div className="flex min-h-24 px-4 pt-3.5 text-base">
          <GrowingField
            aria-label="Describe the result"
            placeholder="Describe the result you want, and drop in any files it needs…"
            onFocus={() => setFocused(true)}
            onKeyDown={onKeyDown}
            {...prompt.field}
          />
        </div>
        <AttachmentList attachments={attachments} className="px-3 pt-2" />
        <div className="flex flex-wrap items-center gap-0.5 p-2">
          <AttachButton attachments={attachments} />
          <LinkButton
            href={paths.projectSettings(BUILT_IN_PROJECT.id, "agent")}
            title="Choose the model"
            variant="ghost"
            size="sm"
            icon={Bot}
          >
            <span className="max-w-44 truncate">{model}</span>
          </LinkButton>
          <LinkButton
            href={paths.projectSettings(BUILT_IN_PROJECT.id, "network")}
            title="Choose what it can reach"
            variant="ghost"
            size="sm"
            icon={Globe}
          >
            <span className="max-sm:sr-only">Network</span>
          </LinkButton>
          <Button
            variant="primary"
            icon={ArrowUp}
            className="ml-auto"
            disabled={!ready}
            busy={create.isPending}
            onClick={start}
          >
            Start
          </Button>
        </div>
      </div>
      <ErrorText error={create.error} />
    </div>
  );
}
