import { MAX_CHECKS, type Project } from "@deskhand/protocol";
import { ScanSearch } from "lucide-react";
import type { ReactNode } from "react";
import { Button, Field, Input, Switch, Textarea } from "../../ui/index.ts";
import { useSearchParam } from "../../ui/navigation/index.ts";
import { Rows } from "../settings-form/rows.tsx";
import { SettingsForm } from "../settings-form/settings-form.tsx";
import { SUGGESTING } from "../suggestion/use-suggestion.ts";

function Commands({ project }: { project: Project }): ReactNode {
  const [, suggest] = useSearchParam(SUGGESTING);
  return (
    <SettingsForm
      project={project}
      title="Checks"
      description="Deskhand runs these in order on each commit under review, in a new sandbox that the agent cannot reach. A command passes if it exits with 0. Until all have passed, a merge needs an override."
      saved={{ checks: project.settings.checks }}
      toChange={({ checks }) => ({
        settings: {
          checks: checks.map((check) => ({ ...check, name: check.name.trim() })).filter(({ name }) => name),
        },
      })}
    >
      {({ values, set }) => (
        <Rows
          noun="check"
          items={values.checks}
          max={MAX_CHECKS}
          blank={{ name: "", command: "" }}
          onChange={(checks) => set({ checks })}
          beside={
            <Button
              size="sm"
              icon={ScanSearch}
              disabled={project.repositories.length === 0}
              onClick={() => suggest("1")}
            >
              Suggest…
            </Button>
          }
        >
          {({ name, command }, replace, number) => (
            <>
              <Input
                aria-label={`Name of check ${number}`}
                placeholder="test"
                required={command !== ""}
                pattern=".*\S.*"
                spellCheck={false}
                className="basis-2/5"
                value={name}
                onChange={(event) => replace({ name: event.target.value, command })}
              />
              <Textarea
                aria-label={`Command of check ${number}`}
                placeholder="npm test"
                required={name !== ""}
                rows={1}
                spellCheck={false}
                className="field-sizing-content max-h-40 min-h-8 resize-none font-mono text-xs/4.5"
                value={command}
                onChange={(event) => replace({ name, command: event.target.value })}
              />
            </>
          )}
        </Rows>
      )}
    </SettingsForm>
  );
}

function Running({ project }: { project: Project }): ReactNode {
  const { checkRounds, checkMinutes, checkSecrets } = project.settings;
  return (
    <SettingsForm
      project={project}
      title="How they run"
      saved={{ rounds: String(checkRounds), minutes: String(checkMinutes), checkSecrets }}
      toChange={({ rounds, minutes, checkSecrets }) => ({
        settings: { checkRounds: Number(rounds), checkMinutes: Number(minutes), checkSecrets },
      })}
    >
      {({ values, set, bind }) => (
        <>
          <div className="grid gap-4 sm:grid-cols-2">
            <Field
              label="Rounds with the agent"
              hint="How often in a row a failure goes back to it, before it needs you."
            >
              <Input type="number" required min={0} max={10} {...bind("rounds")} />
            </Field>
            <Field label="Deadline in minutes" hint="For each check.">
              <Input type="number" required min={0} max={1440} step="any" {...bind("minutes")} />
            </Field>
          </div>
          <Switch
            label="Let checks use the project's secrets"
            hint="A check runs code that the agent wrote."
            checked={values.checkSecrets}
            onCheckedChange={(checkSecrets) => set({ checkSecrets })}
          />
        </>
      )}
    </SettingsForm>
  );
}

export function Checks({ project }: { project: Project }): ReactNode {
  return (
    <>
      <Commands project={project} />
      <Running project={project} />
    </>
  );
}
