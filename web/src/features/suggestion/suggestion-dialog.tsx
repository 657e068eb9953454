import { useQuery, useQueryClient } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Allowed, Button, Dialog, DialogFooter, Pending } from "../../ui/index.ts";
import { useSearchParam } from "../../ui/navigation/index.ts";
import { Found, Unused } from "./found.tsx";
import { SuggestionForm } from "./suggestion-form.tsx";
import { hasParts, SUGGESTING, suggestionQuery } from "./use-suggestion.ts";

function Opened({ projectId, onClose }: { projectId: string; onClose: () => void }): ReactNode {
  const queries = useQueryClient();
  const query = suggestionQuery(projectId);
  const { data, error, refetch } = useQuery(query);
  function close(): void {
    onClose();
    queries.removeQueries(query);
  }

  function body(): ReactNode {
    if (!data) return <Pending error={error} onRetry={refetch} />;
    if (hasParts(data)) return <SuggestionForm projectId={projectId} suggestion={data} onClose={close} />;
    return (
      <div className="flex flex-col gap-4">
        <p>There is nothing to suggest. You can write the scripts yourself in the project's settings.</p>
        <Found suggestion={data} />
        <Unused items={data.unused} open />
        <DialogFooter>
          <Button onClick={close}>Done</Button>
        </DialogFooter>
      </div>
    );
  }

  return (
    <Dialog
      size="lg"
      title="Suggested set-up"
      description="From the files on the base branch. None of this is saved or run until you accept it."
      onClose={close}
    >
      {body()}
    </Dialog>
  );
}

/** Open while the address says so. */
export function SuggestionDialog({ projectId }: { projectId: string }): ReactNode {
  const [shown, show] = useSearchParam(SUGGESTING);
  return (
    shown !== null && (
      <Allowed to="maintain">
        <Opened projectId={projectId} onClose={() => show(null)} />
      </Allowed>
    )
  );
}
