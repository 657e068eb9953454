import { plural, type Task, turnApi } from "@deskhand/protocol";
import { useQuery } from "@tanstack/react-query";
import { FileDiff } from "lucide-react";
import { type ComponentProps, type ReactNode, useMemo, useState } from "react";
import { api, describeTurn, hasStatus, keys, messageOf, useTurns } from "../../data/index.ts";
import { Button, Empty, ErrorState, Loading, Select } from "../../ui/index.ts";
import { usePlace, useSearchParam } from "../../ui/navigation/index.ts";
import { fileRefs } from "../diff/rows.ts";
import { DiffView } from "./diff-view.tsx";
import { Traced } from "./line-origin.tsx";
import { usePatches } from "./use-patches.ts";

/** A task's own page has it in the address. On the wall, each panel has its own. */
export function usePickedTurn(): [string | null, (turn: string | null) => void] {
  const [named, setNamed] = useSearchParam("turn");
  const own = useState<string | null>(null);
  return usePlace().taskId ? [named, (turn) => setNamed(turn, "push")] : own;
}

interface PickerProps {
  task: Task;
  picked: string | null;
  onPick: (turn: string | null) => void;
}

export function TurnPicker({ task, picked, onPick }: PickerProps): ReactNode {
  const turns = useTurns(task).data ?? [];
  if (turns.length < 2 && !picked) return null;
  return (
    <Select
      aria-label="Turn shown"
      className="w-32 text-xs"
      value={picked ?? ""}
      onChange={({ target }) => onPick(target.value || null)}
    >
      <option value="">All turns</option>
      {turns.map((turn) => (
        <option key={turn.turn} value={turn.turn}>
          Turn {describeTurn(turn)}
        </option>
      ))}
    </Select>
  );
}

interface Props extends Pick<ComponentProps<typeof DiffView>, "drafts" | "layout" | "fileList" | "onPicked"> {
  task: Task;
  turn: string;
  onClose: () => void;
}

/** What one turn did. Comments belong to the whole diff, whose lines are the ones that the agent has. */
export function TurnView({ task, turn, drafts, onClose, ...view }: Props): ReactNode {
  const reply = useQuery({
    queryKey: [...keys.changes(task.id), "turn", turn],
    queryFn: () => api.call(turnApi.changes, { task: task.id, turn }),
    // The server can give the patches only of the turns that were listed last.
    gcTime: 0,
  });
  const about = useTurns(task).data?.find((one) => String(one.turn) === turn);
  const patches = usePatches(task.id);
  const repositories = reply.data?.repositories;
  const files = useMemo(() => fileRefs(repositories ?? []), [repositories]);
  const traced = useMemo(() => ({ task: task.id, turn: Number(turn) }), [task.id, turn]);

  function diff(): ReactNode {
    if (hasStatus(reply.error, 409)) {
      return (
        <Empty icon={FileDiff} title="This turn's changes are not known">
          {messageOf(reply.error)}
        </Empty>
      );
    }
    if (reply.isError)
      return <ErrorState title="The turn could not be loaded" error={reply.error} onRetry={reply.refetch} />;
    if (!repositories) return <Loading label="Reading the turn…" />;
    if (files.length === 0) return <Empty icon={FileDiff} title="This turn has changed no file" />;
    return (
      <Traced value={traced}>
        <DiffView
          {...view}
          label={`Diff of turn ${turn}`}
          files={files}
          patches={patches}
          drafts={{ ...drafts, shown: [] }}
          canComment={false}
        />
      </Traced>
    );
  }

  return (
    <>
      <div className="flex shrink-0 items-center gap-2 border-b px-3 py-1.5">
        <p title={about?.prompt} className="min-w-0 truncate font-medium">
          Turn {about ? describeTurn(about) : turn}
        </p>
        {repositories && <span className="shrink-0 text-xs text-muted">{plural(files.length, "file")}</span>}
        <Button size="sm" className="ml-auto" onClick={onClose}>
          Show all changes
        </Button>
      </div>
      {diff()}
    </>
  );
}
