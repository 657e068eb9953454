import { defaultProjectSettings, type Project } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { Field, Input, Select, Textarea } from "../../ui/index.ts";
import { splitList } from "../settings-form/fields.ts";
import { SettingsForm } from "../settings-form/settings-form.tsx";

const USUAL = defaultProjectSettings.branchPattern;

const specsHints = {
  upstream: "The helix-specs branch is pushed to the primary repository, with anything that was kept here.",
  deskhand: "For an upstream that refuses helix-specs. Deskhand and its backups then hold the only copy.",
};

function exampleOf(pattern: string): string {
  return (pattern.trim() || USUAL).replace("{number}", "000012").replace("{slug}", "fix-the-totals");
}

export function Branches({ project }: { project: Project }): ReactNode {
  const { branchPattern, continueBranches, specs } = project.settings;
  return (
    <SettingsForm
      project={project}
      title="Branches"
      description="What tasks push upstream. A task that exists keeps its branch."
      saved={{ branchPattern, continued: continueBranches.join("\n"), specs }}
      toChange={({ branchPattern, continued, specs }) => ({
        settings: { branchPattern: branchPattern.trim() || USUAL, continueBranches: splitList(continued, /\s/), specs },
      })}
    >
      {({ bind, values }) => (
        <>
          <Field
            label="Branch pattern"
            hint={
              <span className="wrap-anywhere">{`With {number} and {slug}: ${exampleOf(values.branchPattern)}`}</span>
            }
          >
            <Input
              className="font-mono"
              placeholder={USUAL}
              maxLength={100}
              autoCapitalize="none"
              spellCheck={false}
              {...bind("branchPattern")}
            />
          </Field>
          <Field
            label="Branches that a task may continue, one pattern a line"
            hint="Besides those with an open pull request. The agent pushes to them before anyone reviews. * is any text."
          >
            <Textarea
              spellCheck={false}
              autoCapitalize="none"
              className="font-mono text-xs/5"
              placeholder="None. For example: wip/*"
              {...bind("continued")}
            />
          </Field>
          <Field label="Plans and the startup script" hint={specsHints[values.specs]}>
            <Select className="max-w-xs" {...bind("specs")}>
              <option value="upstream">Push them upstream</option>
              <option value="deskhand">Keep them in Deskhand</option>
            </Select>
          </Field>
        </>
      )}
    </SettingsForm>
  );
}
