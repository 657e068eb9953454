import type { CommentPlace, Plan, PlanComment, PlanFile } from "@deskhand/protocol";
import { Pencil } from "lucide-react";
import { type ReactNode, useCallback, useState } from "react";
import { Badge, IconButton } from "../../ui/index.ts";
import type { Drafts } from "../comments/use-drafts.ts";
import { TextChanges } from "../diff/text-changes.tsx";
import { PlanDocument } from "./plan-document.tsx";
import { PlanEditor, usePlanDraft } from "./plan-editor.tsx";

export type PlanDraft = PlanComment & { id: string };

export const titles: Record<PlanFile, string> = {
  "requirements.md": "Requirements",
  "design.md": "Design",
  "tasks.md": "Checklist",
};

const MAX_QUOTE = 4000;

interface Props {
  taskId: string;
  plan: Plan;
  name: PlanFile;
  drafts: Drafts<PlanDraft>;
  /** Where the open discussions are. */
  posted: CommentPlace[];
  mayEdit: boolean;
  open: boolean;
  showChanges: boolean;
}

export function PlanSection({ taskId, plan, name, drafts, posted, mayEdit, open, showChanges }: Props): ReactNode {
  const [editing, setEditing] = useState(false);
  const draft = usePlanDraft(taskId, plan, name, () => setEditing(false));
  const { text = "", reviewedText = null } = plan.files.find((file) => file.name === name) ?? {};
  const changed = plan.reviewedCommit !== null && plan.approvedCommit === null && (reviewedText ?? "") !== text;
  const comment = useCallback(
    (quote: string) => drafts.add({ file: name, quote: quote.trim().slice(0, MAX_QUOTE) }),
    [drafts.add, name],
  );
  const showEditor = open && mayEdit && (editing || draft.state !== "saved");

  function body(): ReactNode {
    if (showEditor) return <PlanEditor file={name} draft={{ ...draft, edit }} onClose={() => setEditing(false)} />;
    if (showChanges) return <TextChanges label={`Changes to ${name}`} before={reviewedText ?? ""} after={text} />;
    if (text.trim() === "") return <p className="text-muted">Not written.</p>;
    const quotes = [...drafts.shown, ...posted].flatMap((place) =>
      "file" in place && place.file === name ? place.quote : [],
    );
    return <PlanDocument text={text} quotes={quotes} onComment={open ? comment : null} />;
  }

  function edit(next: string): void {
    setEditing(true);
    draft.edit(next);
  }

  return (
    <section id={`plan-${name}`} aria-label={titles[name]} className="scroll-mt-4 rounded-lg border">
      <div className="flex h-9 items-center gap-2 rounded-t-lg border-b bg-canvas pr-1 pl-4">
        <h2 className="font-mono text-xs font-medium">{name}</h2>
        {changed && <Badge tone="accent">Changed since your review</Badge>}
        {open && mayEdit && !showEditor && (
          <IconButton icon={Pencil} label={`Edit ${name}`} className="ml-auto" onClick={() => setEditing(true)} />
        )}
      </div>
      <div className="p-4">{body()}</div>
    </section>
  );
}
