import { isQuickTasks, needLabels, type Task, whoseNeed } from "@deskhand/protocol";
import { CheckCheck } from "lucide-react";
import { memo, type ReactNode, useState } from "react";
import { InProject, useAllowed, useMe, useNeeds, usePausedAutomations, useProject } from "../../data/index.ts";
import { Badge, Button, Empty, PageHeader, Pending, Segmented, Switch, TimeAgo } from "../../ui/index.ts";
import { Link, paths, tabFor, useSearchParam } from "../../ui/navigation/index.ts";
import { PausedEntry } from "../automations/paused-entry.tsx";
import { PeopleButton } from "../task-people/people-button.tsx";
import { LongText } from "../thread/long-text.tsx";
import { answers } from "./answers.tsx";
import { needTones } from "./kinds.ts";
import { obstacle, useNotifying } from "./notifications.ts";

/** Each entry loads what it is about, so a long list is shown a part at a time. */
const PAGE = 20;

const lists = [
  { value: "mine", label: "Yours" },
  { value: "everyone", label: "Everyone's" },
] as const;

const Entry = memo(function Entry({ task }: { task: Task }): ReactNode {
  const project = useProject(task.projectId).data;
  const me = useMe().data;
  const mayAnswer = useAllowed("work");
  const { needs } = task;
  const whose = whoseNeed(task);
  if (!needs) return null;
  const Answer = answers[needs.kind];
  return (
    <article aria-label={task.title} className="space-y-3 rounded-xl border p-4 shadow-xs">
      <div className="flex items-center gap-2.5">
        <Badge tone={needTones[needs.kind]}>{needLabels[needs.kind]}</Badge>
        <h2 className="truncate font-medium">
          <Link href={paths.task(task.id, tabFor(needs))} className="hover:underline">
            {task.title}
          </Link>
        </h2>
        <span className="flex shrink-0 gap-1 text-xs text-muted max-sm:hidden">
          <span className="max-w-32 truncate">{project?.name}</span> #{task.number}
        </span>
        <TimeAgo at={task.updatedAt} className="ml-auto shrink-0 text-xs text-muted" />
      </div>
      {me?.team && !isQuickTasks(task.projectId) && (
        <div className="-mt-2 flex items-center justify-between gap-2 text-xs text-muted">
          <span className="truncate">
            Waits for {whose?.id === me.person.id ? "you" : (whose?.name ?? "any member")}
          </span>
          <PeopleButton task={task} />
        </div>
      )}
      {mayAnswer ? (
        <Answer key={needs.kind} task={task} need={needs} />
      ) : (
        <LongText text={needs.text} characters={600} lines={6} />
      )}
    </article>
  );
});

function NotifySwitch(): ReactNode {
  const [notifying, setNotifying] = useNotifying();
  const [whyNot, setWhyNot] = useState(obstacle);
  async function toggle(wanted: boolean): Promise<void> {
    setNotifying(wanted && (await Notification.requestPermission()) === "granted");
    setWhyNot(obstacle());
  }
  return (
    <Switch
      label="Notify me"
      hint={
        <>
          {whyNot ?? "A browser notification when something new waits and Deskhand is open in the background."} To be
          told with it closed, set up{" "}
          <Link href={`${paths.account}#notifications`} className="underline">
            push, mail or chat
          </Link>
          .
        </>
      }
      disabled={whyNot !== null}
      checked={notifying && whyNot === null}
      onCheckedChange={toggle}
    />
  );
}

export function NeedsPage(): ReactNode {
  const team = useMe().data?.team;
  const [asked, setWhose] = useSearchParam("whose");
  const whose = team && asked === "everyone" ? "everyone" : "mine";
  const { data: tasks, error, refetch } = useNeeds(whose);
  const paused = usePausedAutomations();
  const [shown, setShown] = useState(PAGE);
  return (
    <>
      <PageHeader title="Needs you">
        {team && (
          <Segmented
            label="Whose needs"
            value={whose}
            options={lists}
            onChange={(next) => setWhose(next === "mine" ? null : next)}
          />
        )}
      </PageHeader>
      <div className="min-h-0 flex-1 overflow-y-auto">
        <div className="mx-auto flex max-w-3xl flex-col gap-3 px-4 py-6">
          <div className="mb-2">
            <NotifySwitch />
          </div>
          {!tasks && <Pending error={error} onRetry={refetch} />}
          {paused.map((automation) => (
            <PausedEntry key={automation.id} {...automation} />
          ))}
          {tasks?.length === 0 && paused.length === 0 && (
            <Empty icon={CheckCheck} title={whose === "mine" ? "Nothing needs you" : "Nothing needs anyone"}>
              Questions, reviews and failures from every project gather here.
            </Empty>
          )}
          {tasks?.slice(0, shown).map((task) => (
            <InProject key={task.id} value={task.projectId}>
              <Entry task={task} />
            </InProject>
          ))}
          {tasks && tasks.length > shown && <Button onClick={() => setShown(shown + PAGE)}>Show more</Button>}
        </div>
      </div>
    </>
  );
}
