import type { Repository } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { useTasks } from "../../data/index.ts";
import { Field, Input } from "../../ui/index.ts";

/** As typed. An empty one takes the default. */
export interface BranchChoice {
  base: string;
  continued: string;
}

interface Props {
  projectId: string;
  primary: Repository;
  value: BranchChoice;
  onChange: (value: BranchChoice) => void;
}

const asName = { autoCapitalize: "none", spellCheck: false };

export function BranchFields({ projectId, primary, value, onChange }: Props): ReactNode {
  const continues = value.continued.trim() !== "";
  const tasks = useTasks(projectId).data ?? [];
  const stackable = tasks.filter(({ stage }) => stage === "implementing" || stage === "code_review");
  return (
    <div className="grid gap-4 sm:grid-cols-2">
      <Field
        label="Base branch"
        hint={`The branch of ${primary.name} that the task ${continues ? "" : "starts from and "}merges into. Name another task's branch to build on that task.`}
      >
        <Input
          {...asName}
          placeholder={continues ? `The pull request's, or ${primary.baseBranch}` : primary.baseBranch}
          maxLength={250}
          suggestions={stackable.flatMap(({ branch }) => branch ?? [])}
          value={value.base}
          onChange={(event) => onChange({ ...value, base: event.target.value })}
        />
      </Field>
      <Field
        label="Continue a branch"
        hint="Its name, or its pull request's URL. The agent pushes to it before your review."
      >
        <Input
          {...asName}
          placeholder="No, make a new one"
          maxLength={500}
          value={value.continued}
          onChange={(event) => onChange({ ...value, continued: event.target.value })}
        />
      </Field>
    </div>
  );
}
