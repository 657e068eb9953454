import type { Task } from "@deskhand/protocol";
import { ArrowUp } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../../ui/index.ts";
import { GrowingField } from "./growing-field.tsx";
import { UnsentList } from "./unsent-list.tsx";
import { useComposer } from "./use-composer.ts";

export function ReplyField({ task, placeholder }: { task: Task; placeholder: string }): ReactNode {
  const composer = useComposer(task.id, "thread", { answers: true });
  return (
    <div className="min-w-0 flex-1 basis-72">
      <UnsentList composer={composer} />
      <div className="flex items-end gap-2 rounded-md border border-line-strong bg-surface py-px pr-px pl-2.5 shadow-xs has-[textarea:focus]:border-accent has-[textarea:focus]:ring-2 has-[textarea:focus]:ring-accent/25">
        <div className="flex min-w-0 flex-1 py-1">
          <GrowingField aria-label="Reply" placeholder={placeholder} {...composer.field} />
        </div>
        <IconButton icon={ArrowUp} label="Send" {...composer.sendButton} />
      </div>
    </div>
  );
}
