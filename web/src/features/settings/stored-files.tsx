import type { Project } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { Field, Input, Textarea } from "../../ui/index.ts";
import { splitList } from "../settings-form/fields.ts";
import { SettingsForm } from "../settings-form/settings-form.tsx";

export function StoredFiles({ project }: { project: Project }): ReactNode {
  const { syncPatterns, filesQuotaMb } = project.settings;
  return (
    <SettingsForm
      project={project}
      title="Stored files"
      description="Whatever is in ~/outputs is stored after each turn, and before a sandbox sleeps or stops."
      saved={{ patterns: syncPatterns.join("\n"), quota: String(filesQuotaMb) }}
      toChange={({ patterns, quota }) => ({
        settings: { syncPatterns: splitList(patterns, /\n/), filesQuotaMb: Number(quota) },
      })}
    >
      {({ bind }) => (
        <>
          <Field label="Also sync, one pattern a line" hint="From the working directory, or from ~/.">
            <Textarea
              spellCheck={false}
              className="font-mono text-xs/5"
              placeholder={"reports/**/*.pdf\n~/logs/*.log"}
              {...bind("patterns")}
            />
          </Field>
          <Field label="Quota (MB)" hint="Counts every task's files, and earlier versions." className="sm:w-72">
            <Input type="number" required min={1} max={1_073_741_824} {...bind("quota")} />
          </Field>
        </>
      )}
    </SettingsForm>
  );
}
