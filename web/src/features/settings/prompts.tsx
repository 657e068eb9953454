import { type Project, promptApi, StagePrompt } from "@deskhand/protocol";
import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { useReply } from "../../data/index.ts";
import { Badge, Button, Field, Pending, Textarea } from "../../ui/index.ts";
import { SettingsForm } from "../settings-form/settings-form.tsx";

const purposes: Record<StagePrompt, { title: string; when: string }> = {
  context: { title: "Context", when: "Introduces the task and its sandbox" },
  planning: { title: "Planning", when: "Asks for the plan" },
  implementing: { title: "Implementing", when: "Asks for the work" },
  interrupted: { title: "Interrupted", when: "After a restart in mid-turn" },
  conflict: { title: "Conflict", when: "When a merge conflicts" },
  general: { title: "No repository", when: "Introduces a task that has no repository" },
};

interface OverrideProps {
  name: StagePrompt;
  builtIn: string;
  text: string;
  onChange: (text: string) => void;
}

function Override({ name, builtIn, text, onChange }: OverrideProps): ReactNode {
  const { title, when } = purposes[name];
  return (
    <details className="group">
      <summary className="flex h-10 list-none items-center gap-2 px-3 -outline-offset-2">
        <ChevronRight aria-hidden className="size-3.5 shrink-0 text-muted group-open:rotate-90" />
        <span className="font-medium">{title}</span>
        <span className="flex-1 truncate text-xs text-muted">{when}</span>
        {text.trim() !== "" && <Badge tone="accent">Replaced</Badge>}
      </summary>
      <div className="grid gap-3 px-3 pb-3 md:grid-cols-2">
        <Field label="Built in">
          <Textarea readOnly rows={12} value={builtIn} className="bg-subtle! font-mono text-xs" />
        </Field>
        <Field label="This project's">
          <Textarea
            rows={12}
            value={text}
            placeholder="Empty: the built-in prompt is used"
            className="font-mono text-xs"
            onChange={(event) => onChange(event.target.value)}
          />
        </Field>
        <Button size="sm" className="col-span-full justify-self-end" onClick={() => onChange(text ? "" : builtIn)}>
          {text ? "Go back to the built-in prompt" : "Start from the built-in prompt"}
        </Button>
      </div>
    </details>
  );
}

export function Prompts({ project }: { project: Project }): ReactNode {
  const builtIn = useReply(["prompts"], promptApi.list, {});
  return (
    <SettingsForm
      project={project}
      title="Prompts"
      description="What the agent is told at each stage. Names in {{braces}} are filled in, in your version too."
      saved={project.settings.prompts}
      toChange={(texts) => ({
        settings: { prompts: Object.fromEntries(Object.entries(texts).filter(([, text]) => text?.trim())) },
      })}
    >
      {({ values, set }) => {
        if (!builtIn.isSuccess) return <Pending error={builtIn.error} onRetry={builtIn.refetch} />;
        return (
          <div className="divide-y rounded-lg border">
            {StagePrompt.options.map((name) => (
              <Override
                key={name}
                name={name}
                builtIn={builtIn.data[name]}
                text={values[name] ?? ""}
                onChange={(text) => set({ [name]: text || undefined })}
              />
            ))}
          </div>
        );
      }}
    </SettingsForm>
  );
}
