import { ApiError, describeUnmetChecks, type Task } from "@deskhand/protocol";
import { type ReactNode, useState } from "react";
import { useProject } from "../../data/index.ts";
import { Switch } from "../../ui/index.ts";

interface Override {
  blocked: boolean;
  despiteChecks: boolean;
  /** The switch, while checks stand in the way. */
  control: ReactNode;
}

/** Whether a task's checks block its merge. An override is for the results that were shown, and lapses with them. */
export function useOverride(task: Task, refusal: unknown): Override {
  const wanted = useProject(task.projectId).data?.settings.checks ?? task.checks;
  const [overridden, setOverridden] = useState<string | null>(null);
  const refused = refusal instanceof ApiError && refusal.code === "checks_unmet";
  const unmet = describeUnmetChecks(wanted, task.checks) ?? (refused ? refusal.message : null);
  const despiteChecks = unmet !== null && overridden === unmet;
  const control = unmet !== null && (
    <div className="w-full border-t pt-3">
      <Switch
        label="Merge despite the checks"
        hint="They have not all passed. The thread and the audit log record this."
        checked={despiteChecks}
        onCheckedChange={(checked) => setOverridden(checked ? unmet : null)}
      />
    </div>
  );
  return { blocked: unmet !== null && !despiteChecks, despiteChecks, control };
}
