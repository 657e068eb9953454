import { checkApi, type Task } from "@deskhand/protocol";
import { RotateCw, Send } from "lucide-react";
import type { ReactNode } from "react";
import { hasEnded } from "../../data/index.ts";
import { CallButton } from "../../ui/index.ts";
import { isChecking } from "./looks.tsx";

export function CheckActions({ task }: { task: Task }): ReactNode {
  if (hasEnded(task)) return null;
  const input = { task: task.id };
  const hasFailed = task.checks.some(({ state, stale }) => state === "failed" && !stale);
  return (
    <div className="flex gap-2">
      {hasFailed && task.stage === "code_review" && !isChecking(task) && (
        <CallButton icon={Send} route={checkApi.send} input={input}>
          Send to the agent
        </CallButton>
      )}
      <CallButton icon={RotateCw} disabled={isChecking(task)} route={checkApi.run} input={input}>
        {task.checks.length > 0 ? "Run again" : "Run the checks"}
      </CallButton>
    </div>
  );
}
