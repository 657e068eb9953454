import { changeApi, shortId, type Task } from "@deskhand/protocol";
import { FileDiff } from "lucide-react";
import { type ComponentProps, type ReactNode, useMemo } from "react";
import { keys, useReply } from "../../data/index.ts";
import { Button, Empty, ErrorState, Loading, ScrollRegion } from "../../ui/index.ts";
import type { Drafts } from "../comments/use-drafts.ts";
import { fileRefs, type LineDraft } from "../diff/rows.ts";
import { DiffView } from "./diff-view.tsx";
import { usePatches } from "./use-patches.ts";

interface Props extends Pick<ComponentProps<typeof DiffView>, "layout" | "fileList" | "onPicked"> {
  task: Task;
  id: string;
  drafts: Drafts<LineDraft>;
  onClose: () => void;
}

/** One commit's message and diff. Comments belong to the whole diff, whose lines are the ones that the agent has. */
export function CommitView({ task, id, drafts, onClose, ...view }: Props): ReactNode {
  const reply = useReply([...keys.changes(task.id), "commit", id], changeApi.commit, { task: task.id, commit: id });
  const patches = usePatches(task.id);
  const { commit, changes } = reply.data ?? {};
  const files = useMemo(() => fileRefs(changes ? [changes] : []), [changes]);

  function diff(): ReactNode {
    if (reply.isError)
      return <ErrorState title="The commit could not be loaded" error={reply.error} onRetry={reply.refetch} />;
    if (!commit) return <Loading label="Reading the commit…" />;
    if (files.length === 0) {
      return (
        <Empty
          icon={FileDiff}
          title={commit.merge ? "This merge adds nothing of its own" : "This commit changes no file"}
        />
      );
    }
    const label = `Diff of commit ${shortId(id)}`;
    return (
      <DiffView
        {...view}
        label={label}
        files={files}
        patches={patches}
        drafts={{ ...drafts, shown: [] }}
        canComment={false}
      />
    );
  }

  return (
    <>
      <div className="flex shrink-0 items-start gap-2 border-b px-3 py-1.5">
        <ScrollRegion aria-label="The commit's message" className="max-h-28 min-w-0 flex-1 py-1 wrap-anywhere">
          <p className="font-medium">
            <code className="mr-2 text-xs font-normal text-muted">{shortId(id)}</code>
            {commit?.subject}
          </p>
          {commit?.body && <p className="mt-1 text-xs whitespace-pre-wrap text-muted">{commit.body}</p>}
        </ScrollRegion>
        <Button size="sm" onClick={onClose}>
          Show all changes
        </Button>
      </div>
      {diff()}
    </>
  );
}
