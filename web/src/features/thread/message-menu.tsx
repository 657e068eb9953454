import { type Entry, type Task, type Turn, turnApi } from "@deskhand/protocol";
import { useQuery } from "@tanstack/react-query";
import { Ellipsis, FileDiff, GitFork, Undo2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, messageOf, useTask } from "../../data/index.ts";
import { Allowed, IconButton, Menu, MenuItem } from "../../ui/index.ts";
import { paths, useNavigate } from "../../ui/navigation/index.ts";
import { canFork, ForkDialog } from "../compare/fork-dialog.tsx";
import { RewindDialog } from "../rewind/rewind-dialog.tsx";
import { comparisonPath } from "../wall-layout/address.ts";

type Message = Extract<Entry, { kind: "message" }>;
type Chosen = { dialog: "rewind"; turn: Turn } | { dialog: "fork"; turn: Turn; task: Task };

/** The turn that a message began or, for the answer to a question, the one that it came in. */
function turnOf({ seq, delivery }: Message, turns: Turn[]): Turn | undefined {
  const begun = turns.find(({ messages }) => messages.includes(seq));
  return begun ?? (delivery === "delivered" ? turns.findLast(({ afterSeq }) => afterSeq < seq) : undefined);
}

/** These are there only while the menu is open, so the turns are loaded only then. */
function Items({ taskId, entry, choose }: { taskId: string; entry: Message; choose(chosen: Chosen): void }): ReactNode {
  const { data, error } = useQuery({
    queryKey: ["message-menu", taskId],
    queryFn: () => api.call(turnApi.list, { task: taskId }),
    gcTime: 0,
  });
  const task = useTask(taskId).data;
  const navigate = useNavigate();
  const turn = data && turnOf(entry, data);
  if (!turn) {
    const why = error ? messageOf(error) : data ? "This message began no turn of this task" : "Loading…";
    return <MenuItem disabled>{why}</MenuItem>;
  }
  return (
    <>
      {task?.branch && (
        <MenuItem icon={FileDiff} onSelect={() => navigate(paths.changesOfTurn(taskId, turn.turn))}>
          Changes of this turn
        </MenuItem>
      )}
      <Allowed to="work">
        {task && canFork(task) && (
          <MenuItem icon={GitFork} onSelect={() => choose({ dialog: "fork", turn, task })}>
            Fork from here…
          </MenuItem>
        )}
        <MenuItem icon={Undo2} disabled={turn.abandoned} onSelect={() => choose({ dialog: "rewind", turn })}>
          Rewind to before this…
        </MenuItem>
      </Allowed>
    </>
  );
}

/** What can be done with the turn that a message belongs to. */
export function MessageMenu({ taskId, entry }: { taskId: string; entry: Message }): ReactNode {
  const [chosen, setChosen] = useState<Chosen | null>(null);
  const navigate = useNavigate();
  const close = () => setChosen(null);
  return (
    <>
      <Menu trigger={<IconButton icon={Ellipsis} label="Actions for this turn" className="-my-1.5 -mr-1.5 -ml-1" />}>
        <Items taskId={taskId} entry={entry} choose={setChosen} />
      </Menu>
      {chosen?.dialog === "rewind" && <RewindDialog taskId={taskId} before={chosen.turn.turn} onClose={close} />}
      {chosen?.dialog === "fork" && (
        <ForkDialog
          task={chosen.task}
          turn={chosen.turn.turn}
          onClose={close}
          onForked={(fork) => navigate(comparisonPath([chosen.task, fork]))}
        />
      )}
    </>
  );
}
