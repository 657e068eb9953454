import { describeRewind, type RewindPreview, rewindApi } from "@deskhand/protocol";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, use } from "react";
import { api } from "../../data/index.ts";
import { Button, Dialog, DialogFooter, type DialogState, ErrorText, Loading } from "../../ui/index.ts";
import { ComposerField, useOffer } from "../composer/use-offer.ts";

function Points({ title, lines }: { title: string; lines: string[] }): ReactNode {
  return (
    <section aria-label={title}>
      <h3 className="mb-1 font-medium">{title}</h3>
      <ul className="list-disc space-y-0.5 pl-5 text-muted wrap-anywhere">
        {lines.map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
    </section>
  );
}

/** With no turn, it undoes the last rewind. */
export function RewindDialog({
  taskId,
  before,
  onClose,
}: DialogState & { taskId: string; before?: number }): ReactNode {
  const offer = useOffer(taskId);
  const field = use(ComposerField);
  const rewind = useMutation({
    // Not in `onSuccess`: by then the thread has folded away the message that this dialog belongs to.
    async mutationFn({ messages }: RewindPreview) {
      if (before === undefined) await api.call(rewindApi.undo, { task: taskId });
      else await api.call(rewindApi.rewind, { task: taskId, body: { before } });
      offer(messages);
      onClose();
      if (messages.length > 0) setTimeout(() => field?.current?.focus());
    },
  });
  const preview = useQuery({
    queryKey: ["rewind", taskId, before],
    queryFn: () => api.call(rewindApi.preview, { task: taskId, query: { before } }),
    gcTime: 0,
    enabled: rewind.isIdle,
  });
  const shown = preview.data;
  const { does = [], cannot = [] } = shown ? describeRewind(shown) : {};
  const offered = shown?.messages.length ? ["Your message is put back in the composer, to edit and send again."] : [];
  return (
    <Dialog title={before === undefined ? "Undo the rewind?" : `Rewind to before turn ${before}?`} onClose={onClose}>
      <div className="space-y-3">
        {preview.isPending && <Loading />}
        {shown && <Points title="What happens" lines={[...does, ...offered]} />}
        {shown && <Points title="What this cannot undo" lines={cannot} />}
        {before !== undefined && shown && <p>The present is checkpointed first, so you can undo the rewind.</p>}
        <ErrorText error={rewind.error ?? preview.error} />
      </div>
      <DialogFooter>
        <Button onClick={onClose}>Close</Button>
        <Button
          variant="primary"
          disabled={!shown}
          busy={rewind.isPending}
          onClick={() => shown && rewind.mutate(shown)}
        >
          {before === undefined ? "Undo the rewind" : "Rewind"}
        </Button>
      </DialogFooter>
    </Dialog>
  );
}
