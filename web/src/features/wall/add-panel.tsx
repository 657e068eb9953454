import type { Task } from "@deskhand/protocol";
import { type ReactNode, useState } from "react";
import { useProjects } from "../../data/index.ts";
import { Activity, Button, Dialog, DialogFooter, expendable, Form, Input, StageBadge } from "../../ui/index.ts";

interface Props {
  /** Those under way and not on the wall. */
  tasks: Task[];
  onAdd(ids: string[]): void;
  onClose(): void;
}

export function AddPanelDialog({ tasks, onAdd, onClose }: Props): ReactNode {
  const [search, setSearch] = useState("");
  const projects = useProjects().data;
  const placeOf = (task: Task) => `${projects?.find(({ id }) => id === task.projectId)?.name ?? ""} #${task.number}`;
  const found = tasks.filter((task) =>
    `${task.title} ${placeOf(task)}`.toLowerCase().includes(search.trim().toLowerCase()),
  );
  function add(picked: Task[]): void {
    onAdd(picked.map(({ id }) => id));
    onClose();
  }
  return (
    <Dialog onClose={onClose} title="Add a panel">
      <Form onSubmit={() => found.length > 0 && add(found.slice(0, 1))}>
        <Input
          {...expendable}
          aria-label="Find a task"
          placeholder="Find a task. Enter adds the first"
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
      </Form>
      <ul className="mt-2 max-h-80 overflow-y-auto">
        {found.map((task) => (
          <li key={task.id}>
            <button
              type="button"
              onClick={() => add([task])}
              className="flex h-9 w-full items-center gap-2 rounded-md px-2 -outline-offset-2 hover:bg-hover"
            >
              <Activity task={task} dotOnly />
              <span className="min-w-0 flex-1 truncate font-medium">{task.title}</span>
              <span className="max-w-40 truncate text-xs text-muted max-sm:hidden">{placeOf(task)}</span>
              <StageBadge task={task} />
            </button>
          </li>
        ))}
        {found.length === 0 && (
          <li className="py-6 text-center text-muted">
            {tasks.length === 0 ? "No other task is under way." : "No task matches."}
          </li>
        )}
      </ul>
      {found.length > 1 && (
        <DialogFooter>
          <Button onClick={() => add(found)}>Add all {found.length}</Button>
        </DialogFooter>
      )}
    </Dialog>
  );
}
