import { findAgent, type Task } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { formatBytes, formatMoment } from "../../data/format/format.ts";
import { useNameOf } from "../../data/index.ts";
import { ScrollRegion } from "../../ui/index.ts";

const code = (text: string | null) => text && <code className="text-xs select-all">{text}</code>;

/** What the header has no room for, in full. */
export function AboutTab({ task }: { task: Task }): ReactNode {
  const { model, sandbox } = task;
  const starter = useNameOf()(task.createdBy);
  const facts = {
    Title: task.title,
    Number: `#${task.number}`,
    ID: code(task.id),
    Automation: task.automation?.name,
    Branch: code(task.branch),
    "Merges into": code(task.base),
    Agent: task.agent && (findAgent(task.agent)?.label ?? task.agent),
    Model: model && (model.scripted ? "The scripted model" : `${model.name}, from ${model.provider}`),
    "Disk use": sandbox.diskBytes !== null && formatBytes(sandbox.diskBytes),
    "Started by": starter,
    Created: formatMoment(task.createdAt),
  };
  return (
    <ScrollRegion aria-label="About the task" className="min-h-0 flex-1 overflow-y-auto px-4 py-1.5 -outline-offset-2">
      <dl className="max-w-3xl divide-y">
        {Object.entries(facts).map(
          ([name, value]) =>
            value && (
              <div key={name} className="flex gap-3 py-2.5">
                <dt className="w-24 shrink-0 text-muted">{name}</dt>
                <dd className="min-w-0 wrap-anywhere">{value}</dd>
              </div>
            ),
        )}
      </dl>
    </ScrollRegion>
  );
}
