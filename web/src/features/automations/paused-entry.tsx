import { automationApi, type PausedAutomation } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { useProject } from "../../data/index.ts";
import { Badge, CallButton } from "../../ui/index.ts";
import { Link, paths } from "../../ui/navigation/index.ts";

/** An entry of Needs you. */
export function PausedEntry({ id, projectId, name, paused }: PausedAutomation): ReactNode {
  const project = useProject(projectId).data;
  const place = { project: projectId, automation: id };
  return (
    <article aria-label={name} className="space-y-3 rounded-xl border p-4 shadow-xs">
      <div className="flex items-center gap-2.5">
        <Badge tone="warning">Automation paused</Badge>
        <h2 className="truncate font-medium">
          <Link href={paths.automations(projectId, id)} className="hover:underline">
            {name}
          </Link>
        </h2>
        <span className="max-w-32 shrink-0 truncate text-xs text-muted max-sm:hidden">{project?.name}</span>
      </div>
      <p className="line-clamp-6 wrap-anywhere">{paused}</p>
      <div className="flex gap-2">
        <CallButton variant="primary" route={automationApi.resume} input={place}>
          Resume
        </CallButton>
        <CallButton route={automationApi.pause} input={place}>
          Keep it paused
        </CallButton>
      </div>
    </article>
  );
}
