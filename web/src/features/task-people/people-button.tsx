import { assignmentApi, isQuickTasks, type Person, type Task } from "@deskhand/protocol";
import { useMutation, useQuery } from "@tanstack/react-query";
import { UserRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, useAllowed, useMe } from "../../data/index.ts";
import {
  Dialog,
  DialogButton,
  DialogForm,
  Field,
  NamedOptions,
  Pending,
  type ReadField,
  Select,
} from "../../ui/index.ts";

const duties = [
  {
    name: "assignee",
    route: assignmentApi.assign,
    label: "Assignee",
    hint: "Questions and failures wait in their Needs you. With nobody, they wait in every member's.",
  },
  {
    name: "reviewer",
    route: assignmentApi.askReview,
    label: "Reviewer",
    hint: "The plan and the changes wait in theirs, each time that they are ready. With nobody, the assignee reviews.",
  },
] as const;

const namesOf = (people: Person[]) => people.map(({ name }) => name).join(", ");

function PeopleDialog({ task, onClose }: { task: Task; onClose: () => void }): ReactNode {
  const mayChange = useAllowed("work");
  // Only what this person changes is sent, whatever someone else has done since the dialog opened.
  const [before] = useState(task);
  const people = useQuery({
    queryKey: ["task-people", task.id],
    queryFn: () => api.call(assignmentApi.people, { task: task.id }),
    gcTime: 0,
  });
  const save = useMutation({
    async mutationFn(field: ReadField) {
      for (const { name, route } of duties) {
        const person = field(name) || null;
        if (person !== (before[name]?.id ?? null)) await api.call(route, { task: task.id, body: { person } });
      }
    },
    onSuccess: onClose,
  });
  const { watching = [], assignable } = people.data ?? {};
  return (
    <Dialog
      size="sm"
      title={`People on #${task.number}`}
      description={watching.length > 0 && `Watching now: ${namesOf(watching)}.`}
      onClose={onClose}
    >
      {assignable ? (
        <DialogForm label="Save" call={save} disabled={!mayChange} onSubmit={save.mutate} onCancel={onClose}>
          {duties.map(({ name, label, hint }) => (
            <Field key={name} label={label} hint={hint}>
              <Select name={name} defaultValue={before[name]?.id ?? ""} disabled={!mayChange}>
                <option value="">Nobody</option>
                <NamedOptions of={assignable} />
              </Select>
            </Field>
          ))}
        </DialogForm>
      ) : (
        <Pending error={people.error} onRetry={people.refetch} />
      )}
    </Dialog>
  );
}

/** A task's assignee and reviewer, and the way to change them. One person alone sees nothing. */
export function PeopleButton({ task }: { task: Task }): ReactNode {
  const { assignee, reviewer } = task;
  if (!useMe().data?.team || task.trial || isQuickTasks(task.projectId)) return null;
  const label = `Assignee: ${assignee?.name ?? "nobody"}. Reviewer: ${reviewer?.name ?? "nobody"}`;
  return (
    <DialogButton
      size="sm"
      variant="ghost"
      icon={UserRound}
      aria-label={label}
      title={label}
      className="max-sm:px-1.5"
      dialog={(close) => <PeopleDialog task={task} onClose={close} />}
    >
      <span className="max-w-24 truncate max-sm:hidden">{assignee?.name ?? "Unassigned"}</span>
      {reviewer && <span className="max-w-40 truncate border-l pl-1.5 max-sm:hidden">Reviewer: {reviewer.name}</span>}
    </DialogButton>
  );
}
